"""Moves single vertices between groups to raise modularity, as the Louvain method does."""

import numpy as np

from chameleon.graph.exchange import WEAKEST_TIE
from chameleon.graph.groups import compact, contract
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Csr, Floats, Ints, Mask
from chameleon.runtime.kernels import lean_kernel

_MOST_PASSES = 20


def volumes_of(graph: Graph) -> Floats:
    """Each vertex's summed edge weight."""
    return graph.to_scipy() @ np.ones(graph.n_vertices)


def raise_modularity(
    graph: Graph, volumes: Floats, groups: Ints, order: Ints, fewest: int, resolution: float = 1.0
) -> Ints:
    """Visit the vertices in `order` until they settle, keeping at least `fewest` groups."""
    groups = groups.astype(np.int32)
    sizes, totals = np.bincount(groups), np.bincount(groups, volumes)
    spare, penalty = int(np.count_nonzero(sizes)) - fewest, resolution / (totals.sum() or 1)
    ties, is_due = np.zeros(len(sizes)), np.ones(len(groups), bool)
    _settle(graph.csr, volumes, penalty, order, groups, sizes, totals, spare, ties, is_due)
    return compact(groups)


def joined_by_modularity(graph: Graph, volumes: Floats, groups: Ints, resolution: float) -> Ints:
    """Join whole groups while modularity rises, level upon level, then move single vertices."""
    coarse, totals = contract(graph, groups), np.bincount(groups, volumes)
    each = np.arange(coarse.n_vertices)
    joined = raise_modularity(coarse, totals, each, each, 1, resolution)
    if 1 < joined.max() + 1 < len(each):
        joined = joined_by_modularity(coarse, totals, joined, resolution)
    return raise_modularity(graph, volumes, joined[groups], np.arange(len(groups)), 1, resolution)


@lean_kernel
def _settle(
    csr: Csr,
    volumes: Floats,
    penalty: float,
    order: Ints,
    groups: Ints,
    sizes: Ints,
    totals: Floats,
    spare: int,
    ties: Floats,
    is_due: Mask,
) -> None:
    """A vertex is due another visit only once a neighbour has moved."""
    indptr, indices, weights = csr
    for _ in range(_MOST_PASSES):
        moved = 0
        for position in range(len(order)):
            vertex = order[position]
            home, share = groups[vertex], volumes[vertex] * penalty
            if not is_due[vertex] or (sizes[home] == 1 and spare <= 0):
                continue
            is_due[vertex] = False
            for edge in range(indptr[vertex], indptr[vertex + 1]):
                ties[groups[indices[edge]]] += weights[edge]
            totals[home] -= volumes[vertex]
            best, best_gain = home, ties[home] - share * totals[home]
            for edge in range(indptr[vertex], indptr[vertex + 1]):
                group = groups[indices[edge]]
                gain = ties[group] - share * totals[group]
                if gain > best_gain and ties[group] > WEAKEST_TIE / 2:
                    best, best_gain = group, gain
                ties[group] = 0.0
            totals[best] += volumes[vertex]
            if best == home:
                continue
            groups[vertex] = best
            sizes[home] -= 1
            sizes[best] += 1
            spare -= sizes[home] == 0
            moved += 1
            for edge in range(indptr[vertex], indptr[vertex + 1]):
                is_due[indices[edge]] |= groups[indices[edge]] != best
        if not moved:
            return
