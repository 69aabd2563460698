"""The clusters while they merge, as criteria written with NumPy see them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from chameleon.graph import statistics as columns
from chameleon.graph.groups import members_by_group
from chameleon.graph.structure import SMALLEST_WEIGHT, Graph
from chameleon.graph.subgraph import subgraph
from chameleon.merging.agenda import join, new_agenda
from chameleon.merging.linkage import linkage_matrix
from chameleon.partitioning.bisection import bisect
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel
from chameleon.runtime.tournament import set_key
from chameleon.stages import Tree


class Clusters:
    """Merges clusters border by border, and bisects one only when its bisection is asked for."""

    def __init__(self, graph: Graph, parts: Ints, seed: int) -> None:
        self._graph, self._parts = replace(graph, geometry=None), parts
        self._rng = np.random.default_rng(seed)
        self._of_parts = columns.part_statistics(graph, parts)
        self.statistics, self.agenda = self._of_parts.copy(), new_agenda(self._of_parts)
        rows, _, _, ends, borders = self._of_parts
        self.count = len(rows)
        outer_edges = np.bincount(ends.ravel(), borders[:, columns.EDGES].repeat(2), self.count)
        self.inner_edges = (rows[:, columns.DEGREE] - outer_edges) / 2
        weights = (rows[:, columns.VOLUME] - rows[:, columns.OUTER_WEIGHT]) / 2
        # The subtraction may round a weight away, or leave one where there is no edge.
        self.inner_weights = np.maximum(weights, SMALLEST_WEIGHT) * (self.inner_edges > 0)
        starts, members = members_by_group(parts)
        self._pieces = [[piece] for piece in np.split(members, starts[1:-1])]
        self._bisections = np.full((self.count, 2), np.nan)
        self._merges: list[tuple[int, int]] = []

    def set_costs(self, borders: Ints, costs: Floats) -> None:
        """Costs must be finite: the agenda takes an infinite one for a border that is gone."""
        _set_costs(self.agenda.tournament, borders, costs)

    def merge(self, border: int) -> Ints:
        """Merge a border's second cluster into its first, and return the result's borders."""
        kept, dropped = self.statistics.ends[border].tolist()
        between = self.statistics.borders[border]
        self.inner_edges[kept] += self.inner_edges[dropped] + between[columns.EDGES]
        self.inner_weights[kept] += self.inner_weights[dropped] + between[columns.WEIGHT]
        fewer, more = sorted((self._pieces[kept], self._pieces[dropped]), key=len)
        more += fewer
        self._pieces[kept], self._pieces[dropped] = more, []
        self._bisections[kept] = np.nan
        self._merges.append((kept, dropped))
        self.count -= 1
        return self.agenda.stale[: join(self.agenda, self.statistics, border)]

    def bisections(self, clusters: Ints) -> Floats:
        """The weight and the edge count, on a last axis, of each cluster's lightest found cut."""
        for cluster in np.unique(clusters[np.isnan(self._bisections[clusters, 0])]):
            inside = subgraph(self._graph, np.concatenate(self._pieces[cluster]))
            self._bisections[cluster] = _measure_cut(inside.csr, bisect(inside, self._rng))
        return self._bisections[clusters]

    def tree(self, heights: Floats, calibrated: bool = False) -> Tree:
        merges = np.array(self._merges, np.int64).reshape(-1, 2)
        return Tree(self._parts, linkage_matrix(merges, heights), self._of_parts, calibrated)


@dataclass(frozen=True)
class Pairs:
    """Some pairs of adjacent clusters.

    What describes the cut between the two has shape (pairs,). What describes a cluster has shape
    (2, pairs), with a row for each side.
    """

    _clusters: Clusters
    _borders: Ints

    @cached_property
    def _ends(self) -> Ints:
        return self._clusters.statistics.ends[self._borders].T

    @property
    def cut_weight(self) -> Floats:
        return self._clusters.statistics.borders[self._borders, columns.WEIGHT]

    @property
    def cut_edges(self) -> Floats:
        return self._clusters.statistics.borders[self._borders, columns.EDGES]

    @property
    def mass(self) -> Floats:
        """The summed vertex weight, which is the size if all rows weigh the same."""
        return self._clusters.statistics.clusters[self._ends, columns.MASS]

    @property
    def centre(self) -> Floats:
        """Shape (2, pairs, columns), in the graph's own coordinates."""
        return self._clusters.statistics.centres[self._ends]

    @property
    def inner_weight(self) -> Floats:
        return self._clusters.inner_weights[self._ends]

    @property
    def inner_edges(self) -> Floats:
        return self._clusters.inner_edges[self._ends]

    @property
    def bisection_weight(self) -> Floats:
        """The weight of a minimum bisection, each side at least 25%, as multilevel FM finds it."""
        return self._clusters.bisections(self._ends)[..., 0]

    @property
    def bisection_edges(self) -> Floats:
        return self._clusters.bisections(self._ends)[..., 1]


@kernel
def _set_costs(tournament: Floats, borders: Ints, new_costs: Floats) -> None:
    for position in range(len(borders)):
        set_key(tournament, borders[position], new_costs[position])


@kernel
def _measure_cut(csr: tuple[Ints, Ints, Floats], sides: Ints) -> tuple[float, float]:
    indptr, indices, weights = csr
    weight, count = 0.0, 0.0
    for vertex in range(len(sides)):
        if sides[vertex]:
            for edge in range(indptr[vertex], indptr[vertex + 1]):
                if not sides[indices[edge]]:
                    weight, count = weight + weights[edge], count + 1
    return weight, count
