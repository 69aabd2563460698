"""Gaps that dwarf both of their sides. No edge crosses one, and no length is measured over one.

A vertex is *outside* if most of the neighbours that it lists are far more tightly spaced than they
are near to it. If its nearest few are tight too, they form an *island*, and its list ends there.
Otherwise it is a *stray*: it keeps one edge, and counts as standing just off that neighbour.
"""

from typing import NamedTuple

import numpy as np

from chameleon.graph.structure import SMALLEST_WEIGHT, Graph
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import inlined, lean_kernel
from chameleon.runtime.threads import map_ranges
from chameleon.search.index import Edges, Neighbors

GAP = 6.0  # times the spacing on both sides
_HEAVY = 2.0  # times its neighbour's weight; such a lone vertex is an island of equal rows
_MOST_NESTINGS = 4  # of islands within islands, in one list
_FEW_VERTICES, _MOSTLY = 40, 0.8
_ROWS_PER_TASK = 16_384


class Outsiders(NamedTuple):
    islanders: Ints
    strays: Ints
    hosts: Ints  # of the strays
    shares: Floats  # of the true distance from its host, at which each stray counts as standing


def end_lists_at_gaps(neighbors: Neighbors, masses: Floats) -> tuple[Neighbors, Outsiders]:
    none = np.empty(0, np.int64)
    found = [Outsiders(none, none, none, np.empty(0))]
    for nesting in range(_MOST_NESTINGS if neighbors.indices.shape[1] else 0):
        spacings, outside, kept = _find_outside(neighbors, sum(len(e.islanders) for e in found))
        if not len(outside):
            break
        if nesting == 0:  # the lists may be the index's own
            neighbors = Neighbors(*(each.copy() for each in neighbors))
        indices, distances = neighbors
        lone, islanders = outside[kept == 0], outside[kept > 0]
        ranks = (distances[lone] > GAP * spacings[indices[lone]]).argmax(axis=1)
        hosts, lengths = indices[lone, ranks], distances[lone, ranks].astype(np.float64)
        is_stray = masses[lone] < _HEAVY * masses[hosts]
        strays, hosts, lengths = lone[is_stray], hosts[is_stray], lengths[is_stray]

        beyond = np.arange(indices.shape[1]) >= kept[:, None]
        indices[outside] = np.where(beyond, -1, indices[outside])
        distances[outside] = np.where(beyond, np.inf, distances[outside])
        indices[strays, 0], distances[strays, 0] = hosts, GAP * spacings[hosts]
        found.append(Outsiders(islanders, strays, hosts, distances[strays, 0] / lengths))
        if not len(islanders):
            break
    return neighbors, Outsiders(*map(np.concatenate, zip(*found, strict=True)))


def _find_outside(neighbors: Neighbors, n_islanders: int) -> tuple[Floats, Ints, Ints]:
    """All spacings; the vertices that are outside, and how many neighbours each keeps.

    `n_islanders` were found at outer nestings, and still show that tight groups are islands here.
    """
    n = len(neighbors.indices)
    spacings, jumps, kept = np.empty(n, np.float32), *np.empty((2, n), np.int32)

    def judge(fewest_tight: int) -> None:
        def measure(start: int, stop: int) -> None:
            _measure(neighbors.distances, fewest_tight, start, stop, spacings, jumps)

        map_ranges(measure, n, _ROWS_PER_TASK)
        map_ranges(lambda a, b: _judge(*neighbors, spacings, jumps, a, b, kept), n, _ROWS_PER_TASK)

    # A pair is most often one row and its near copy, and says nothing of the spacing around it.
    judge(1 if n <= _FEW_VERTICES else 2)
    outside = np.flatnonzero(kept >= 0)
    n_islanders += int(np.count_nonzero(kept >= 2))
    if len(outside) and n_islanders < _MOSTLY * np.count_nonzero(jumps >= 2):
        judge(n)  # nor do larger groups, where they lie among ordinary rows
        outside = np.flatnonzero(kept >= 0)
    return spacings, outside, kept[outside]


@inlined
def _listed(distances: Floats, vertex: int) -> int:
    count = distances.shape[1]
    while count and distances[vertex, count - 1] == np.inf:
        count -= 1
    return count


@lean_kernel
def _measure(
    distances: Floats, fewest_tight: int, start: int, stop: int, spacings: Floats, jumps: Ints
) -> None:
    """Find each list's last jump. If enough lie before it, they set the spacing."""
    for vertex in range(start, stop):
        listed = _listed(distances, vertex)
        rank = max(listed - 1, 0)
        # Two or three rows are often close by chance, so they need a larger jump.
        while (
            rank and distances[vertex, rank] * rank <= (4 * rank + 16) * distances[vertex, rank - 1]
        ):
            rank -= 1
        jumps[vertex] = rank
        middle = (rank if rank >= fewest_tight else listed) // 2
        spacings[vertex] = distances[vertex, middle] if listed else 1


@lean_kernel
def _judge(
    indices: Ints,
    distances: Floats,
    spacings: Floats,
    jumps: Ints,
    start: int,
    stop: int,
    kept: Ints,
) -> None:
    """Keep the list up to its jump if it dwarfs three in four of those beyond; else -1."""
    for vertex in range(start, stop):
        listed, first = _listed(distances, vertex), jumps[vertex]
        excused = (listed - first) // 4 if listed > 1 else -1
        for rank in range(first, listed):
            excused -= distances[vertex, rank] <= GAP * spacings[indices[vertex, rank]]
            if excused < 0:
                break
        kept[vertex] = first if excused >= 0 else -1


def sever_gaps(graph: Graph, radii: Floats, bridges: Edges) -> None:
    """Give the bridges over gaps the smallest weight, by which later stages know them."""
    sources, targets, lengths = bridges
    wide = lengths > GAP * np.maximum(radii[sources], radii[targets])
    for ends in (sources[wide], targets[wide]), (targets[wide], sources[wide]):
        set_edges(graph.indptr, graph.indices, *ends, graph.weights, SMALLEST_WEIGHT)


@lean_kernel
def set_edges(
    indptr: Ints, indices: Ints, sources: Ints, targets: Ints, values: Floats, value: float
) -> None:
    for position in range(len(sources)):
        for edge in range(indptr[sources[position]], indptr[sources[position] + 1]):
            if indices[edge] == targets[position]:
                values[edge] = value
