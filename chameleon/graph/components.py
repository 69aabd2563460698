"""The connected pieces of a given graph. Its bridges do not connect."""

import numpy as np

from chameleon.graph.groups import find_root, linked_groups, number_roots
from chameleon.graph.structure import SEVERED, Graph
from chameleon.runtime.arrays import Csr, Ints, Mask
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.threads import map_ranges

_FIRST_LINKS, _ROWS_PER_TASK = 2, 32_768


def components(graph: Graph, within: Ints | None = None) -> Ints:
    """Numbered in the order of their first vertex. With `within`, the pieces of those groups.

    A vertex's first two links already join most of a group. Only the rest need all of theirs.
    """
    n = graph.n_vertices
    within, links = (
        np.zeros(n, np.int32) if within is None else within,
        np.empty((n, _FIRST_LINKS), np.int32),
    )
    map_ranges(lambda a, b: _first_links(graph.csr, within, a, b, links), n, _ROWS_PER_TASK)
    pieces = linked_groups(links)
    sizes, groups = np.bincount(pieces), np.empty(pieces.max() + 1, np.int32)
    groups[pieces] = within
    largest, by_size = np.empty(within.max() + 1, np.int32), np.argsort(sizes)
    largest[groups[by_size]] = by_size
    roots = np.arange(len(sizes), dtype=np.int32)
    _join(graph.csr, within, pieces, np.flatnonzero(pieces != largest[within]), roots)
    number_roots(roots)
    return roots[pieces]


def scraps(pieces: Ints, fewest: int) -> Mask:
    """The vertices in components of under `fewest`, unless such components are the rule."""
    sizes = np.bincount(pieces)
    is_linked = sizes > 1
    if 2 * sizes[is_linked & (sizes < fewest)].sum() > sizes[is_linked].sum():
        fewest = 2
    return (sizes < min(fewest, sizes.max()))[pieces]


@lean_kernel
def _first_links(csr: Csr, within: Ints, start: int, stop: int, links: Ints) -> None:
    indptr, indices, weights = csr
    for vertex in range(start, stop):
        found, edge = 0, indptr[vertex]
        while found < _FIRST_LINKS and edge < indptr[vertex + 1]:
            if weights[edge] > SEVERED and within[indices[edge]] == within[vertex]:
                links[vertex, found], found = indices[edge], found + 1
            edge += 1
        for rank in range(found, _FIRST_LINKS):
            links[vertex, rank] = -1


@lean_kernel
def _join(csr: Csr, within: Ints, pieces: Ints, vertices: Ints, roots: Ints) -> None:
    indptr, indices, weights = csr
    for position in range(len(vertices)):
        vertex = vertices[position]
        for edge in range(indptr[vertex], indptr[vertex + 1]):
            if weights[edge] > SEVERED and within[indices[edge]] == within[vertex]:
                first, second = (
                    find_root(roots, pieces[vertex]),
                    find_root(roots, pieces[indices[edge]]),
                )
                roots[max(first, second)] = min(first, second)
