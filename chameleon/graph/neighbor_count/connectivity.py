"""Finds the smallest k at which the neighbour graph is connected."""

from typing import NamedTuple

import numpy as np

from chameleon.graph.builder import neighbor_lengths
from chameleon.graph.groups import find_root, number_roots
from chameleon.graph.neighbor_count.separation import stay_apart
from chameleon.runtime.arrays import Ints
from chameleon.runtime.kernels import kernel
from chameleon.search.index import Index

MOST_LISTED = 20_000_000  # vertices times k


class Connection(NamedTuple):
    """What neighbour lists tell of the graphs at every k up to their length."""

    k: int | None  # the smallest that connects, if any does
    components: Ints  # of each vertex, at that k or else at the full length


def connect(indices: Ints, mutual: bool) -> Connection:
    """Add the edges in order of rank until one component is left."""
    roots = np.arange(len(indices), dtype=np.int32)
    k = _join_by_rank(indices, mutual, roots)
    number_roots(roots)
    return Connection(k or None, roots)


def longest_list(n_vertices: int) -> int:
    """The largest k that is searched."""
    return min(n_vertices - 1, max(MOST_LISTED // n_vertices, 1))


def smallest_connecting(index: Index, mutual: bool, start: int) -> int:
    """Search at `start`, then at twice as many until the lists connect. Any start is exact."""
    longest = longest_list(index.n_vertices)
    length = min(start, longest)
    while True:
        neighbors = neighbor_lengths(index, length)
        k, components = connect(neighbors.indices, mutual)
        if k is not None:
            return k
        if neighbors.indices[:, -1].max() < 0:
            raise ValueError("no k connects the graph: no known distance joins its components")
        # Near the limit, searching on is cheaper than the bound.
        if length == longest or (4 * length < longest and stay_apart(index, neighbors, longest)):
            sizes = np.bincount(components)
            raise ValueError(
                f"connecting the graph needs k above {longest:,}, whose lists would pass the "
                f"memory limit of {MOST_LISTED:,} entries: at k={length} it has {len(sizes):,} "
                f"components, the smallest of {sizes.min():,} vertices. Use "
                'n_neighbors="auto" or a number, which leave the components to be bridged.'
            )
        length = min(2 * length, longest)


@kernel
def _join_by_rank(indices: Ints, mutual: bool, roots: Ints) -> int:
    n_components = len(roots)
    for rank in range(indices.shape[1]):
        for vertex in range(len(roots)):
            other = indices[vertex, rank]
            if other < 0:
                continue
            ours, theirs = find_root(roots, vertex), find_root(roots, other)
            # A mutual edge appears at the later of its two ranks.
            if ours != theirs and (not mutual or vertex in indices[other, : rank + 1]):
                roots[max(ours, theirs)] = min(ours, theirs)
                n_components -= 1
        if n_components == 1:
            return rank + 1
    return 0
