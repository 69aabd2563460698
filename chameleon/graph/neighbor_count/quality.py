"""A regression of clustering quality on k, whose peak is the default k."""

import math
from dataclasses import dataclass

import numpy as np

from chameleon.graph.builder import neighbor_lengths
from chameleon.graph.neighbor_count.stored import Stored
from chameleon.graph.search.index import Index
from chameleon.runtime.arrays import Floats

COUNTS = (6, 8, 10, 12, 15, 20)  # those that the default merge score is trained on
NEIGHBOR_COST = 0.002  # the ARI that one more neighbour must gain on large data, to repay its time
_LARGE = 10_000  # vertices; the cost shrinks in proportion below this
_PROBE = 6


@dataclass(frozen=True)
class QualityModel(Stored):
    """As `n_neighbors`, gives the one of `counts` with the best predicted ARI, less its cost."""

    counts: list[int]
    coefficients: list[list[float]]  # of log k and its square: alone, then times each feature
    lowest: list[float]  # features are held to the range seen in training
    highest: list[float]
    neighbor_cost: float

    def choose_neighbors(self, index: Index, mutual: bool) -> int:
        return self.best_count(describe(index, geometry=len(self.lowest) > 1))

    def best_count(self, features: Floats) -> int:
        """The choice for data that `describe` gave these features."""
        held = np.clip(features, self.lowest, self.highest)
        counts = np.array(self.counts)
        gains = quality_terms(held, counts) @ np.ravel(self.coefficients)
        cost = self.neighbor_cost * min(math.exp(features[0]) / _LARGE, 1)
        return int(counts[np.argmax(gains - cost * counts)])


def describe(index: Index, geometry: bool) -> Floats:
    """The log size; with `geometry`, also 1 / the intrinsic dimension and the spread of log radii.

    Geometry costs a search of every vertex, since a sample would depend on the vertices' order.
    """
    size = math.log(index.n_vertices)
    if not geometry:
        return np.array([size])
    distances = neighbor_lengths(index, min(_PROBE, index.n_vertices - 1)).distances
    logs = np.log(distances[np.isfinite(distances[:, -1])], dtype=np.float64)
    if not len(logs):
        return np.array([size, 0.5, 0.0])
    return np.array([size, logs[:, -1].mean() - logs[:, :-1].mean(), logs[:, -1].std()])


def quality_terms(features: Floats, counts: Floats) -> Floats:
    """A row for each count: log k and its square, alone and then times each feature."""
    powers = np.log(counts)[:, None] ** (1, 2)
    return np.hstack([factor * powers for factor in (1, *features)])
