"""Ward's criterion, between adjacent clusters only."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.statistics import MASS, Statistics, part_statistics
from chameleon.graph.structure import Graph
from chameleon.merging.agenda import Agenda, join, merges, take_cheapest
from chameleon.merging.linkage import linkage_matrix
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.tournament import set_key
from chameleon.stages import Tree


@dataclass(frozen=True)
class Ward:
    """Merges the adjacent pair that adds least to the sum of squared distances from centres."""

    def merge(self, graph: Graph, parts: Ints) -> Tree:
        statistics = part_statistics(graph, parts)
        if statistics.centres.shape[1] == 0 and len(statistics.ends):
            raise ValueError("Ward merging needs positions, and this input gives none")
        return ward_tree(parts, statistics)


def ward_tree(parts: Ints, statistics: Statistics) -> Tree:
    pairs, costs = merges(_merge_all, statistics)
    return Tree(parts, linkage_matrix(pairs, np.sqrt(2 * costs)), statistics)


@lean_kernel
def _merge_all(agenda: Agenda, statistics: Statistics, pairs: Ints, costs: Floats) -> None:
    clusters, centres, _, ends, _ = statistics
    n_stale = len(ends)
    for step in range(len(pairs)):
        for position in range(n_stale):
            border = agenda.stale[position]
            a, b, distance = ends[border, 0], ends[border, 1], 0.0
            for i in range(centres.shape[1]):
                distance += (centres[a, i] - centres[b, i]) ** 2
            cost = distance / (1 / clusters[a, MASS] + 1 / clusters[b, MASS])
            set_key(agenda.tournament, border, cost)
        n_stale = join(agenda, statistics, take_cheapest(agenda, ends, step, pairs, costs))
