"""What all graph builders share: choose edges, bridge the components, and weigh."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from chameleon.graph.gaps import end_lists_at_gaps, sever_gaps
from chameleon.graph.geometry import estimate_geometry
from chameleon.graph.structure import Graph
from chameleon.graph.symmetric import Adjacency
from chameleon.graph.weightings import WEIGHTS
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.parameters import check_choice
from chameleon.search.index import Edges, Index, Neighbors

MOST_NEIGHBORS, _USUAL_NEIGHBORS = 100_000_000, 64  # vertices times k, unless k is a usual one


@dataclass(frozen=True, kw_only=True)
class Builder(ABC):
    """Whatever the edges, local scale and density come from the `n_neighbors` nearest."""

    weights: str = "local_scale"
    mutual: ClassVar[bool] = False  # whether an edge needs both ends to list each other

    def __post_init__(self) -> None:
        check_choice("weights", self.weights, WEIGHTS)

    def build(self, index: Index, vertex_weights: Floats, n_neighbors: int) -> Graph:
        neighbors = self.find_neighbors(index, n_neighbors)
        neighbors, outsiders = end_lists_at_gaps(neighbors, vertex_weights)
        adjacency, bridges = self.join(index, neighbors)
        geometry = estimate_geometry(index, neighbors, vertex_weights, bridges, outsiders)
        weights = WEIGHTS[self.weights](adjacency, geometry, neighbors)
        graph = Graph(adjacency.indptr, adjacency.indices, weights, vertex_weights, geometry)
        sever_gaps(graph, geometry.radii, bridges)
        return graph

    def find_neighbors(self, index: Index, k: int) -> Neighbors:
        """Return the neighbour lists that the graph is built from.

        Parameters
        ----------
        index : Index
            The distinct rows, from `build_index`.
        k : int
            The length of each list.

        Returns
        -------
        Neighbors
        """
        return neighbor_lengths(index, k)

    @abstractmethod
    def join(self, index: Index, neighbors: Neighbors) -> tuple[Adjacency, Edges]:
        """Return all edges, and those of them that are bridges.

        Parameters
        ----------
        index : Index
            The distinct rows, from `build_index`.
        neighbors : Neighbors
            From `find_neighbors`.

        Returns
        -------
        adjacency : Adjacency
        bridges : Edges
        """


def neighbor_lengths(index: Index, k: int) -> Neighbors:
    """Each vertex's neighbours, with squared distances such as the cosine's turned into lengths."""
    if k == 0:
        return Neighbors(np.empty((1, 0), np.int32), np.empty((1, 0), np.float32))
    if k > (most := max(_USUAL_NEIGHBORS, MOST_NEIGHBORS // index.n_vertices)):
        raise ValueError(
            f"n_neighbors is limited to {most:,} for {index.n_vertices:,} distinct rows, as memory "
            f"grows with their product; got {k:,}"
        )
    indices, distances = index.neighbors(k)
    return Neighbors(indices, distances if index.power == 1 else distances ** (1 / index.power))


def bridge_lengths(index: Index, components: Ints) -> Edges:
    """The edges that join the components, if there are several."""
    if not components.any():
        return Edges(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))
    sources, targets, distances = index.bridges(components)
    return Edges(sources, targets, distances ** (1 / index.power))
