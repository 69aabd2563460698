"""Groups of vertices: finding them, listing their members and contracting them."""

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.runtime.kernels import inlined, lean_kernel
from chameleon.runtime.threads import map_ranges

# Ranges of groups are long because each needs a scratch table with a slot for every group.
_RANGES, _SHORTEST_RANGE_EDGES = 8, 60_000
_ROWS_PER_TASK = 16_384


def linked_groups(links: Ints) -> Ints:
    """Number the groups that form when each vertex is tied to the vertices in its row of `links`.

    Negative links are skipped. Groups are numbered in the order of their first vertex.
    """
    n, links = len(links), links.reshape(len(links), -1)
    roots, pending = np.arange(n, dtype=np.int32), np.ones(n, np.bool_)
    # Most links stay within a range of vertices, where threads do not meet.
    map_ranges(lambda start, stop: _tie(links, start, stop, pending, roots), n, _ROWS_PER_TASK)
    _tie(links, 0, n, pending, roots)
    number_roots(roots)
    return roots


@inlined
def find_root(roots: Ints, vertex: int) -> int:
    while roots[vertex] != vertex:
        roots[vertex] = roots[roots[vertex]]
        vertex = roots[vertex]
    return vertex


@lean_kernel
def _tie(links: Ints, start: int, stop: int, pending: Mask, roots: Ints) -> None:
    """Tie the pending vertices within a range. Those with links beyond it stay pending."""
    for vertex in range(start, stop):
        if not pending[vertex]:
            continue
        root, pending[vertex] = find_root(roots, vertex), False
        for column in range(links.shape[1]):
            other = links[vertex, column]
            if np.uint64(other - start) >= np.uint64(stop - start):
                pending[vertex] |= other >= 0
            elif roots[np.uint32(other)] != root:
                other = find_root(roots, other)
                roots[max(root, other)] = min(root, other)
                root = min(root, other)


@lean_kernel
def number_roots(roots: Ints) -> None:
    """Turn a forest whose links all point to lower vertices into group numbers."""
    count = 0
    for vertex in range(len(roots)):
        if roots[vertex] == vertex:
            roots[vertex] = count
            count += 1
        else:
            roots[vertex] = roots[roots[vertex]]


def compact(labels: Ints) -> Ints:
    """Renumber non-negative labels from 0 without gaps, keeping their order."""
    used = np.zeros(labels.max() + 1, dtype=bool)
    used[labels] = True
    return labels if used.all() else (np.cumsum(used, dtype=np.int32) - 1)[labels]


def members_by_group(groups: Ints) -> tuple[Ints, Ints]:
    """Return `starts, members`: group g holds `members[starts[g]:starts[g + 1]]`."""
    starts, members = np.zeros(groups.max() + 3, np.int64), np.empty(len(groups), np.int32)
    _counting_sort(groups, starts, members)
    return starts[:-1], members


@lean_kernel
def _counting_sort(groups: Ints, starts: Ints, members: Ints) -> None:
    for vertex in range(len(groups)):
        starts[groups[vertex] + 2] += 1
    for group in range(2, len(starts)):
        starts[group] += starts[group - 1]
    for vertex in range(len(groups)):
        members[starts[groups[vertex] + 1]] = vertex
        starts[groups[vertex] + 1] += 1


def group_grain(graph: Graph, n_groups: int) -> int:
    """How many groups a thread should take at a time when it walks their members' edges."""
    return -(-n_groups // min(_RANGES, 1 + len(graph.indices) // _SHORTEST_RANGE_EDGES))


def contract(graph: Graph, groups: Ints) -> Graph:
    """The graph with a vertex for each group, whose weights are the sums of what they replace."""
    starts, members = members_by_group(groups)
    n_groups = len(starts) - 1
    indptr, vertex_weights = np.zeros(n_groups + 1, np.int64), np.empty(n_groups)

    def contract_range(first: int, last: int) -> tuple[Ints, Floats]:
        room = _edge_count(graph.indptr, members[starts[first] : starts[last]]) + 1
        indices, weights = np.empty(room, np.int32), np.empty(room, np.float32)
        size = _contract(
            graph.csr, graph.vertex_weights, groups, starts, members, first, last,
            np.zeros(n_groups), indptr[1:], indices, weights, vertex_weights,
        )  # fmt: skip
        return indices[:size], weights[:size]

    pieces = map_ranges(contract_range, n_groups, group_grain(graph, n_groups))
    indices, weights = (np.concatenate(column) for column in zip(*pieces, strict=True))
    return Graph(np.cumsum(indptr, out=indptr), indices, weights, vertex_weights)


@lean_kernel
def _edge_count(indptr: Ints, vertices: Ints) -> int:
    count = 0
    for position in range(len(vertices)):
        count += indptr[vertices[position] + 1] - indptr[vertices[position]]
    return count


@lean_kernel
def _contract(
    csr: tuple[Ints, Ints, Floats],
    vertex_weights: Floats,
    groups: Ints,
    starts: Ints,
    members: Ints,
    first: int,
    last: int,
    weight_to: Floats,
    degrees: Ints,
    new_indices: Ints,
    new_weights: Floats,
    new_vertex_weights: Floats,
) -> int:
    indptr, indices, weights = csr
    size = 0
    for group in range(first, last):
        row_start, mass = size, 0.0
        weight_to[group] = 1.0  # looks listed already, so no loop is written
        for position in range(starts[group], starts[group + 1]):
            vertex = np.uint32(members[position])
            mass += vertex_weights[vertex]
            for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
                other = np.uint32(groups[np.uint32(indices[edge])])
                # Always written and sometimes kept: a branch here would be unpredictable.
                new_indices[np.uint64(size)] = other
                size += weight_to[other] == 0
                weight_to[other] += weights[edge]
        weight_to[group] = 0.0
        for edge in range(np.uint64(row_start), np.uint64(size)):
            other = np.uint32(new_indices[edge])
            new_weights[edge] = weight_to[other]
            weight_to[other] = 0.0
        degrees[group], new_vertex_weights[group] = size - row_start, mass
    return size
