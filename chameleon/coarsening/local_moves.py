"""The default coarsening of a given graph: one level of vertices that move to raise modularity."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.groups import contract
from chameleon.graph.modularity import raise_modularity, volumes_of
from chameleon.graph.ordering import ranks_in, structural_order
from chameleon.graph.structure import Graph
from chameleon.stages import Level

_VERTICES_AT_ONE = 10_000  # from here the resolution grows with the root of their number


@dataclass(frozen=True)
class LocalMoves:
    """Stops where the Louvain method would begin to join whole groups.

    Those joins are what hides small communities in a large graph, so they are left to merging.
    It draws nothing at random: vertices are visited in an order that the links decide.
    """

    def coarsen(self, graph: Graph, fewest: int, rng: np.random.Generator) -> list[Level]:
        order, resolution = (
            structural_order(graph),
            max(graph.n_vertices / _VERTICES_AT_ONE, 1) ** 0.5,
        )
        groups = raise_modularity(
            graph, volumes_of(graph), ranks_in(order), order, fewest, resolution
        )
        return [Level(groups, contract(graph, groups))] if groups.max() + 1 < len(groups) else []
