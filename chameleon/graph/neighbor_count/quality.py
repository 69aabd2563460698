"""A regression of clustering quality on k, whose peak is the default k."""

import math
from dataclasses import dataclass, field

import numpy as np

from chameleon.graph.builder import neighbor_lengths
from chameleon.graph.neighbor_count.stored import Stored
from chameleon.runtime.arrays import Floats
from chameleon.search.index import Index

COUNTS = (6, 8, 10, 12)
NEIGHBOR_COST = 0.002  # the ARI that one more neighbour must gain on large data, to repay its time
# Vertices. Below this the cost shrinks in proportion; above it, no search is made to choose k.
LARGE = 10_000
_CAUTION = 0.004  # the ARI that a smaller k must promise on small data: its failures are worse
_NEAR, _FAR = 6, max(COUNTS)  # ranks; the graph is then built from the same lists


@dataclass(frozen=True)
class QualityModel(Stored):
    """As `n_neighbors`, gives the one of `counts` with the best predicted ARI, less its cost.

    Parameters
    ----------
    counts : list of int
        The values of k to choose among.
    coefficients : list of list of float
        Of log k and its square: alone, then times each feature.
    lowest, highest : list of float
        Each feature's range in training, to which it is held.
    neighbor_cost : float
        The ARI that one more neighbour must gain on large data, to repay its time.
    usual : list of float
        The geometry that large data is taken to have.
    """

    counts: list[int]
    coefficients: list[list[float]]
    lowest: list[float]
    highest: list[float]
    neighbor_cost: float
    usual: list[float] = field(default_factory=list)

    def choose_neighbors(self, index: Index, mutual: bool) -> int:
        """Return the best of `counts` for this data.

        Parameters
        ----------
        index : Index
            The distinct rows, from `build_index`.
        mutual : bool
            Whether the graph will be mutual, rather than a union.

        Returns
        -------
        int
        """
        if self.usual and index.n_vertices >= LARGE:
            return self.best_count(np.r_[describe(index, geometry=False), self.usual])
        return self.best_count(describe(index, geometry=len(self.lowest) > 1))

    def best_count(self, features: Floats) -> int:
        """The choice for data that `describe` gave these features.

        Parameters
        ----------
        features : ndarray
            The size of the data and, if the model reads it, its geometry.

        Returns
        -------
        int
        """
        held = np.clip(features[: len(self.lowest)], self.lowest, self.highest)
        counts = np.array(self.counts)
        gains = quality_terms(held, counts) @ np.ravel(self.coefficients)
        cost = self.neighbor_cost * min(math.exp(features[0]) / LARGE, 1)
        worth, margin = gains - cost * counts, _CAUTION * (features[0] < math.log(LARGE))
        return int(counts[worth >= worth.max() - margin].max())


def describe(index: Index, geometry: bool) -> Floats:
    """The log size; with `geometry`, also 1 / the intrinsic dimension, the spread of log radii,
    and how much faster distances grow among the far neighbours, as they do past a small class.
    """
    size = math.log(index.n_vertices)
    if not geometry:
        return np.array([size])
    distances = neighbor_lengths(index, min(_FAR, index.n_vertices - 1)).distances
    logs = np.log(distances[np.isfinite(distances[:, -1])])
    if not len(logs) or logs.shape[1] < 2:
        return np.array([size, 0.5, 0.0, 0.0])
    near, means = min(_NEAR, logs.shape[1]) - 1, logs.mean(axis=0, dtype=np.float64)
    growth = means[near] - means[:near].mean()
    bend = np.log((means[-1] - means[near] + 0.01) / (growth + 0.01))
    return np.array([size, growth, logs[:, near].std(), bend])


def quality_terms(features: Floats, counts: Floats) -> Floats:
    """A row for each count: log k and its square, alone and then times each feature."""
    powers = np.log(counts)[:, None] ** (1, 2)
    return np.hstack([factor * powers for factor in (1, *features)])
