"""The published regression: a first guess at the smallest k that connects the graph."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from chameleon.graph.builder import bridge_lengths, neighbor_lengths
from chameleon.graph.neighbor_count.connectivity import connect, smallest_connecting
from chameleon.graph.neighbor_count.stored import Stored
from chameleon.runtime.arrays import Floats
from chameleon.search.index import Index

SHIPPED = Path(__file__).parents[2] / "fitted" / "neighbors_connecting.json"
PROBE = 4  # the k of the cheap graph that the predictors are read from
# Powers of the two predictors: the full cubic for union graphs, and for mutual graphs a constant,
# the first up to its third power and the second up to its fifth.
CUBIC = [(a, b) for a in range(4) for b in range(4 - a)]
SEPARATE = [(a, 0) for a in range(4)] + [(0, b) for b in range(1, 6)]


@dataclass(frozen=True)
class ConnectingModel(Stored):
    """As `n_neighbors`, gives the smallest connecting k; the coefficients only decide how fast.

    Parameters
    ----------
    union, mutual : list of float
        The coefficients of the polynomial that guesses k, for each kind of graph.
    """

    union: list[float]
    mutual: list[float]

    @staticmethod
    @cache
    def shipped() -> "ConnectingModel":
        return ConnectingModel.load(SHIPPED)

    def predict(self, index: Index, mutual: bool) -> int:
        """The k to search first. A polynomial extrapolates wildly, so it is held to √n."""
        coefficients = self.mutual if mutual else self.union
        guess = polynomial_terms(component_predictors(index, mutual), mutual) @ coefficients
        return math.ceil(max(min(float(guess), math.sqrt(index.n_vertices)), PROBE))

    def choose_neighbors(self, index: Index, mutual: bool) -> int:
        """Return the smallest k whose graph is connected without bridges."""
        return smallest_connecting(index, mutual, self.predict(index, mutual))


def component_predictors(index: Index, mutual: bool) -> Floats:
    """The logs of 1 + the widest gap between components, in typical radii, and of their count."""
    neighbors = neighbor_lengths(index, min(PROBE, index.n_vertices - 1))
    components = connect(neighbors.indices, mutual).components
    gap = bridge_lengths(index, components).lengths.max(initial=0)
    radius = np.median(neighbors.distances[:, -1])
    return np.log([1 + float(gap) / float(radius), components.max() + 1])


def polynomial_terms(predictors: Floats, mutual: bool) -> Floats:
    """The terms of the form for that kind of graph; the last axis holds the two predictors."""
    return np.prod(predictors[..., None, :] ** np.array(SEPARATE if mutual else CUBIC), axis=-1)
