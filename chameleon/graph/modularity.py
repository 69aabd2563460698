"""Moves single vertices between groups to raise modularity, as the Louvain method does."""

import numpy as np

from chameleon.graph.exchange import WEAKEST_TIE
from chameleon.graph.groups import compact
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel

_MOST_PASSES = 20
_SETTLED_SHARE = 0.001  # of the vertices; a pass that moves no more is the last


def volumes_of(graph: Graph) -> Floats:
    """Each vertex's summed edge weight."""
    return graph.to_scipy() @ np.ones(graph.n_vertices)


def raise_modularity(graph: Graph, volumes: Floats, groups: Ints, order: Ints, fewest: int) -> Ints:
    """Visit the vertices in `order` until they settle, keeping at least `fewest` groups."""
    groups = groups.astype(np.int32)
    sizes, totals = np.bincount(groups), np.bincount(groups, volumes)
    ties = np.zeros(len(sizes))
    for _ in range(_MOST_PASSES):
        spare = int(np.count_nonzero(sizes)) - fewest
        moved = _move(graph.csr, volumes, volumes.sum(), order, groups, sizes, totals, spare, ties)
        if moved <= _SETTLED_SHARE * len(groups):
            break
    return compact(groups)


@kernel
def _move(
    csr: tuple[Ints, Ints, Floats],
    volumes: Floats,
    whole: float,
    order: Ints,
    groups: Ints,
    sizes: Ints,
    totals: Floats,
    spare: int,
    ties: Floats,
) -> int:
    indptr, indices, weights = csr
    moved = 0
    for vertex in order:
        home, share = groups[vertex], volumes[vertex] / whole
        if sizes[home] == 1 and spare <= 0:
            continue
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
        groups[vertex] = best
        sizes[home] -= 1
        sizes[best] += 1
        spare -= sizes[home] == 0
        moved += best != home
    return moved
