"""Turns neighbour lists into a symmetric CSR structure."""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.lanes import position_in_row
from chameleon.runtime.threads import map_ranges
from chameleon.search.index import Edges, Neighbors

_ROWS_PER_TASK = 5000


class Adjacency(NamedTuple):
    """Every edge at both of its ends, before it has a weight."""

    indptr: Ints
    indices: Ints
    lengths: Floats  # negated where only one end lists the other


def union_adjacency(neighbors: Neighbors, bridges: Edges) -> Adjacency:
    """Join two vertices if either lists the other, or a bridge joins them."""
    n, k = neighbors.indices.shape
    ranks_back, ends = np.empty((n, k), np.int32 if k > 127 else np.int8), np.zeros(n + 1, np.int64)

    def find_unreturned(start: int, stop: int) -> Edges:
        room = (stop - start) * k + 1
        found = Edges(
            np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32)
        )
        count = _match_lists(neighbors, start, stop, ranks_back, ends[1:], found)
        return Edges(*(column[:count].copy() for column in found))

    sources, targets, lengths = bridges
    extras = map_ranges(find_unreturned, n, _ROWS_PER_TASK)
    extras += [Edges(sources, targets, lengths), Edges(targets, sources, lengths)]
    for extra in extras:
        _count(extra.sources, ends[1:])
    indptr = np.cumsum(ends)
    adjacency = Adjacency(indptr, np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32))
    map_ranges(
        lambda start, stop: _fill(neighbors, ranks_back, start, stop, ends, adjacency),
        n,
        4 * _ROWS_PER_TASK,
    )
    for extra in extras:
        _append(extra, ends, adjacency)
    return adjacency


@lean_kernel
def _match_lists(
    neighbors: Neighbors, start: int, stop: int, ranks_back: Ints, degrees: Ints, unreturned: Edges
) -> int:
    """Find each vertex in its neighbours' lists, and note the edges that they are missing."""
    indices, distances = neighbors
    count = np.uint64(0)
    for vertex in range(np.uint64(start), np.uint64(stop)):
        listed = indices.shape[1]
        while listed and indices[vertex, listed - 1] < 0:
            listed -= 1
        for rank in range(listed):
            other = indices[vertex, rank]
            back = ranks_back[vertex, rank] = position_in_row(indices, other, vertex)
            # Always written and sometimes kept: a branch here would be unpredictable.
            unreturned.sources[count], unreturned.targets[count] = other, vertex
            unreturned.lengths[count] = distances[vertex, rank]
            count += np.uint64(back < 0)
        degrees[vertex] = listed
    return int(count)


@lean_kernel
def _count(vertices: Ints, degrees: Ints) -> None:
    for position in range(len(vertices)):
        degrees[np.uint32(vertices[position])] += 1


@lean_kernel
def _fill(
    neighbors: Neighbors, ranks_back: Ints, start: int, stop: int, ends: Ints, adjacency: Adjacency
) -> None:
    listed, distances = neighbors
    for vertex in range(np.uint64(start), np.uint64(stop)):
        edge = np.uint64(adjacency.indptr[vertex])
        for rank in range(listed.shape[1]):
            other, back = listed[vertex, rank], ranks_back[vertex, rank]
            if other < 0:
                break
            # The two ends may have rounded differently, and the graph must be exactly symmetric.
            mutual = np.float32(back >= 0)
            there = mutual * distances[np.uint32(other), np.uint32(back * (back >= 0))]
            length = max(distances[vertex, rank], there)
            adjacency.indices[edge] = other
            adjacency.lengths[edge] = length * (mutual + mutual - np.float32(1))
            edge += np.uint64(1)
        ends[vertex] = edge


@lean_kernel
def _append(extra: Edges, ends: Ints, adjacency: Adjacency) -> None:
    for position in range(len(extra.sources)):
        vertex = np.uint32(extra.sources[position])
        edge = np.uint64(ends[vertex])
        adjacency.indices[edge] = extra.targets[position]
        adjacency.lengths[edge] = -extra.lengths[position]
        ends[vertex] += 1
