"""The k-nearest-neighbour graph."""

from dataclasses import dataclass

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.graph.geometry import estimate_geometry
from chameleon.graph.groups import linked_groups
from chameleon.graph.search.index import Edges, Index, Neighbors
from chameleon.graph.structure import Graph
from chameleon.graph.symmetric import union_adjacency
from chameleon.graph.weights import local_scale_weights


@dataclass(frozen=True)
class UnionGraph:
    """Joins two vertices if either is among the other's k nearest, then bridges the components."""

    def build(self, index: Index, vertex_weights: Floats, n_neighbors: int) -> Graph:
        neighbors = neighbor_lengths(index, n_neighbors)
        bridges = bridge_lengths(index, linked_groups(neighbors.indices))
        geometry = estimate_geometry(index, neighbors, vertex_weights, bridges)
        adjacency = union_adjacency(neighbors, bridges)
        weights = local_scale_weights(adjacency, geometry)
        return Graph(adjacency.indptr, adjacency.indices, weights, vertex_weights, geometry)


def neighbor_lengths(index: Index, k: int) -> Neighbors:
    """Each vertex's neighbours, with squared distances such as the cosine's turned into lengths."""
    if k == 0:
        return Neighbors(np.empty((1, 0), np.int32), np.empty((1, 0), np.float32))
    indices, distances = index.neighbors(k)
    return Neighbors(indices, distances if index.power == 1 else distances ** (1 / index.power))


def bridge_lengths(index: Index, components: Ints) -> Edges:
    """The edges that join the components, if there are several."""
    if not components.any():
        return Edges(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))
    sources, targets, distances = index.bridges(components)
    return Edges(sources, targets, distances ** (1 / index.power))
