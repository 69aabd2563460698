"""The threshold scheme of Karypis, Han and Kumar (1999)."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.groups import find_root
from chameleon.graph.structure import Graph
from chameleon.merging.agenda import Agenda
from chameleon.merging.clusters import Clusters, Pairs
from chameleon.merging.relative import relative_measures
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel
from chameleon.stages import Tree


@dataclass(frozen=True)
class Thresholds:
    """In each pass, every cluster joins its most connected neighbour that meets both thresholds.

    The scheme ends when no pair meets them, and that is where the automatic cut falls. To finish
    the tree, both are then lowered in proportion, each time just enough for a pair to pass.
    A merge's height is log(1 + the factor by which it falls short).

    Parameters
    ----------
    interconnectivity, closeness : float
        The least RI and the least RC.
    seed : int
        For the bisections.

    References
    ----------
    Karypis, Han and Kumar, "Chameleon: hierarchical clustering using dynamic modeling", IEEE
    Computer 32(8), 1999.
    """

    interconnectivity: float = 0.3
    closeness: float = 0.6
    seed: int = 0

    def __post_init__(self) -> None:
        if not (0 < self.interconnectivity < np.inf and 0 < self.closeness < np.inf):
            raise ValueError(f"both thresholds must be positive and finite; got {self!r}")

    def merge(self, graph: Graph, parts: Ints) -> Tree:
        clusters = Clusters(graph, parts, self.seed)
        ends, roots = clusters.statistics.ends, np.arange(clusters.count)
        live, allowed, shortfalls = np.arange(len(ends)), 1.0, []
        while len(live):
            pairs = Pairs(clusters, live)
            interconnectivity, closeness = relative_measures(pairs)
            short = np.maximum(
                self.interconnectivity / interconnectivity, self.closeness / closeness
            )
            clusters.set_costs(live, short)
            allowed = max(allowed, short.min())
            passing = np.flatnonzero(short <= allowed)
            chosen = passing[_favourites(ends[live[passing]], pairs.cut_weight[passing])]
            for (a, b), shortfall in zip(ends[live[chosen]], short[chosen], strict=True):
                border = _border_now(clusters.agenda, ends, roots, a, b)
                roots[ends[border, 1]] = ends[border, 0]
                clusters.merge(border)
                shortfalls.append(shortfall)
            live = live[clusters.agenda.costs[live] < np.inf]
        if clusters.count > 1:
            raise ValueError("merging needs a connected graph")
        return clusters.tree(np.log1p(shortfalls), calibrated=True)


def _favourites(ends: Ints, weights: Floats) -> Ints:
    """The borders that are some cluster's heaviest, the heaviest first. They form no cycle."""
    order = np.argsort(-weights, kind="stable")
    first_sides = np.unique(ends[order].ravel(), return_index=True)[1]
    return order[np.unique(first_sides // 2)]


@kernel
def _border_now(agenda: Agenda, ends: Ints, roots: Ints, a: int, b: int) -> int:
    """The border between the clusters that two adjacent ones have since become part of."""
    side, other = agenda.first_side[find_root(roots, a)], find_root(roots, b)
    while ends[side // 2, 1 - side % 2] != other or agenda.costs[side // 2] == np.inf:
        side = agenda.next_side[side]
    return side // 2
