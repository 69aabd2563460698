"""Turns neighbour lists into a symmetric CSR structure."""

from typing import NamedTuple

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.graph.search.index import Edges, Neighbors
from chameleon.kernels import kernel
from chameleon.threads import map_ranges

_ROWS_PER_TASK = 4096


class Adjacency(NamedTuple):
    """Every edge at both of its ends, before it has a weight."""

    indptr: Ints
    indices: Ints
    lengths: Floats  # negated where only one end lists the other


def union_adjacency(neighbors: Neighbors, bridges: Edges) -> Adjacency:
    """Join two vertices if either lists the other, or a bridge joins them."""
    n, k = neighbors.indices.shape
    lengths, degrees = np.empty((n, k), np.float32), np.zeros(n + 1, np.int64)

    def find_unreturned(start: int, stop: int) -> Ints:
        slots = np.empty((stop - start) * k + 1, np.int32)
        count = _match_lists(*neighbors, start, stop, lengths, degrees[1:], slots)
        return slots[:count].astype(np.int64) + start * k

    slots = np.concatenate(map_ranges(find_unreturned, n, _ROWS_PER_TASK))
    extra = (
        np.concatenate([neighbors.indices.ravel()[slots], bridges.sources, bridges.targets]),
        np.concatenate([slots // max(k, 1), bridges.targets, bridges.sources], dtype=np.int32),
        np.concatenate([lengths.ravel()[slots], -bridges.lengths, -bridges.lengths]),
    )
    degrees[1:] += np.bincount(extra[0], minlength=n)
    indptr = np.cumsum(degrees)
    adjacency = Adjacency(indptr, np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32))
    map_ranges(
        lambda start, stop: _fill(
            neighbors.indices, lengths, extra, start, stop, degrees, adjacency
        ),
        n,
        max(_ROWS_PER_TASK, -(-n // 4)),
    )
    return adjacency


@kernel
def _match_lists(
    indices: Ints,
    distances: Floats,
    start: int,
    stop: int,
    lengths: Floats,
    degrees: Ints,
    unreturned: Ints,
) -> int:
    k, count = indices.shape[1], 0
    for vertex in range(start, stop):
        for rank in range(k):
            if indices[vertex, rank] < 0:
                break
            other, back = np.uint32(indices[vertex, rank]), np.int32(0)
            for other_rank in range(k):
                back |= np.int32(other_rank + 1) if indices[other, other_rank] == vertex else 0
            # The two ends may have rounded differently, and the graph must be exactly symmetric.
            there, here = distances[other, max(int(back) - 1, 0)], distances[vertex, rank]
            lengths[vertex, rank] = max(here, there) if back else -here
            unreturned[np.uint64(count)] = (vertex - start) * k + rank
            count += back == 0
            degrees[vertex] += 1
    return count


@kernel
def _fill(
    listed: Ints,
    listed_lengths: Floats,
    extra: tuple[Ints, Ints, Floats],
    start: int,
    stop: int,
    ends: Ints,
    adjacency: Adjacency,
) -> None:
    indptr, indices, lengths = adjacency
    for vertex in range(start, stop):
        edge = np.uint64(indptr[vertex])
        for rank in range(listed.shape[1]):
            if listed[vertex, rank] >= 0:
                indices[edge], lengths[edge] = listed[vertex, rank], listed_lengths[vertex, rank]
                edge += np.uint64(1)
        ends[vertex] = edge
    sources, targets, extra_lengths = extra
    for position in range(len(sources)):
        vertex = sources[position]
        if start <= vertex < stop:
            indices[ends[vertex]], lengths[ends[vertex]] = (
                targets[position],
                extra_lengths[position],
            )
            ends[vertex] += 1
