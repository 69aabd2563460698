"""The graph that a subset of the vertices induces."""

from typing import Any

import numpy as np

from chameleon.graph.structure import Geometry, Graph
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel
from chameleon.search.index import Edges


def subgraph(graph: Graph, vertices: Ints) -> Graph:
    """The distinct `vertices`, numbered in the order given, with the edges among them."""
    vertices = np.asarray(vertices).astype(np.int32)
    # Ranks count from 1 so that the table starts as zeros, which cost nothing until touched.
    ranks = np.zeros(graph.n_vertices, np.int32)
    room = _rank(graph.indptr, vertices, ranks) + 1
    indptr = np.zeros(len(vertices) + 1, np.int64)
    indices, weights = np.empty(room, np.int32), np.empty(room, np.float32)
    size = _copy_inner_edges(graph.csr, vertices, ranks, indptr, indices, weights)
    geometry = graph.geometry and _restricted(graph.geometry, vertices, ranks)
    return Graph(indptr, indices[:size], weights[:size], graph.vertex_weights[vertices], geometry)


def _restricted(geometry: Geometry, vertices: Ints, ranks: Ints) -> Geometry:
    sources, targets = ranks[geometry.bridges.sources], ranks[geometry.bridges.targets]
    inner = np.minimum(sources, targets) > 0
    bridges = Edges(sources[inner] - 1, targets[inner] - 1, geometry.bridges.lengths[inner])
    islanders = ranks[geometry.islanders]
    per_vertex: dict[str, Any] = {
        name: value[vertices]
        for name, value in geometry._asdict().items()
        if isinstance(value, np.ndarray) and value.shape[:1] == ranks.shape
    }
    per_vertex["islanders"] = islanders[islanders > 0] - 1
    return geometry._replace(bridges=bridges, **per_vertex)


@kernel
def _rank(indptr: Ints, vertices: Ints, ranks: Ints) -> int:
    """Fill in the ranks, and return how many edges leave the vertices."""
    n_edges = 0
    for position in range(len(vertices)):
        vertex = vertices[position]
        if not 0 <= vertex < len(ranks) or ranks[vertex]:
            raise ValueError("a subgraph needs distinct vertices of the graph")
        ranks[vertex] = position + 1
        n_edges += indptr[vertex + 1] - indptr[vertex]
    return n_edges


@kernel
def _copy_inner_edges(
    csr: tuple[Ints, Ints, Floats],
    vertices: Ints,
    ranks: Ints,
    new_indptr: Ints,
    new_indices: Ints,
    new_weights: Floats,
) -> int:
    indptr, indices, weights = csr
    size = 0
    for position in range(len(vertices)):
        vertex = vertices[position]
        for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
            rank = ranks[np.uint32(indices[edge])]
            new_indices[np.uint64(size)], new_weights[np.uint64(size)] = rank - 1, weights[edge]
            size += rank > 0
        new_indptr[position + 1] = size
    return size
