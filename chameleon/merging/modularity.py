"""Merging by modularity, for graphs that do not come from points."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.exchange import WEAKEST_TIE
from chameleon.graph.groups import contract
from chameleon.graph.modularity import volumes_of
from chameleon.graph.statistics import SIZE, VOLUME, WEIGHT, Statistics, part_statistics
from chameleon.graph.structure import Graph
from chameleon.merging.agenda import Agenda, join, merges, take_cheapest
from chameleon.merging.linkage import linkage_matrix
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.tournament import set_key
from chameleon.stages import Tree

_UNCONNECTED = 1e30  # above the cost of any true border


@dataclass(frozen=True)
class Modularity:
    """Merges the pair whose cut most exceeds what a random graph with the same degrees would give.

    A height is log(1 + expected / actual weight), so merges below even odds raise modularity.
    Separate components are joined last, the smallest first.
    """

    def merge(self, graph: Graph, parts: Ints) -> Tree:
        if graph.geometry:
            statistics = part_statistics(graph, parts)
        else:  # ties and sizes are all there is to measure, and contracting is much faster
            coarse = contract(graph, parts)
            statistics = part_statistics(coarse, np.arange(coarse.n_vertices, dtype=np.int32))
            statistics.clusters[:, VOLUME] = np.bincount(parts, volumes_of(graph))
            statistics.clusters[:, SIZE] = np.bincount(parts)
        pairs, costs = merges(_merge_all, statistics, statistics.clusters[:, VOLUME].sum())
        return Tree(parts, linkage_matrix(pairs, np.log1p(costs)), statistics, calibrated=True)


@lean_kernel
def _merge_all(
    agenda: Agenda, statistics: Statistics, whole: float, pairs: Ints, costs: Floats
) -> None:
    clusters, _, _, ends, borders = statistics
    n_stale = len(ends)
    for step in range(len(pairs)):
        for border in agenda.stale[:n_stale]:
            a, b, weight = ends[border, 0], ends[border, 1], borders[border, WEIGHT]
            if weight > WEAKEST_TIE / 2:
                cost = clusters[a, VOLUME] * clusters[b, VOLUME] / (whole * weight)
            else:
                cost = _UNCONNECTED * (clusters[a, SIZE] + clusters[b, SIZE])
            set_key(agenda.tournament, border, cost)
        n_stale = join(agenda, statistics, take_cheapest(agenda, ends, step, pairs, costs))
