"""Flood fill: splits every part into its connected pieces."""

import numpy as np

from chameleon.graph.gaps import set_edges
from chameleon.graph.groups import find_root, number_roots
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Ints, Mask
from chameleon.runtime.kernels import kernel


def connected_pieces(graph: Graph, parts: Ints) -> Ints:
    """Number the connected pieces of the parts. Bridges between components do not connect."""
    is_bridge = np.zeros(len(graph.indices), bool)
    if graph.geometry is not None:
        sources, targets, _ = graph.geometry.bridges
        # The lower end is enough to mark, since edges are followed from there only.
        ends = np.minimum(sources, targets), np.maximum(sources, targets)
        set_edges(graph.indptr, graph.indices, *ends, is_bridge, True)
    roots = np.arange(graph.n_vertices, dtype=np.int32)
    _join_within_parts(graph.indptr, graph.indices, is_bridge, parts, roots)
    number_roots(roots)
    return roots


@kernel
def _join_within_parts(
    indptr: Ints, indices: Ints, is_bridge: Mask, parts: Ints, roots: Ints
) -> None:
    for vertex in range(len(parts)):
        for edge in range(indptr[vertex], indptr[vertex + 1]):
            other = indices[edge]
            if other > vertex and parts[other] == parts[vertex] and not is_bridge[edge]:
                first, second = find_root(roots, vertex), find_root(roots, other)
                roots[max(first, second)] = min(first, second)
