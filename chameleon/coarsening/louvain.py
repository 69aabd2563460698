"""Coarsening by the levels of the Louvain method."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.groups import contract
from chameleon.graph.modularity import raise_modularity, volumes_of
from chameleon.graph.structure import Graph
from chameleon.stages import Level


@dataclass(frozen=True)
class Louvain:
    """Groups vertices while modularity rises. It needs no differences among the edge weights."""

    def coarsen(self, graph: Graph, fewest: int, rng: np.random.Generator) -> list[Level]:
        volumes = volumes_of(graph)
        levels: list[Level] = []
        while True:
            n = graph.n_vertices
            groups = raise_modularity(graph, volumes, np.arange(n), rng.permutation(n), fewest)
            if groups.max() + 1 == n:
                return levels
            graph, volumes = contract(graph, groups), np.bincount(groups, volumes)
            levels.append(Level(groups, graph))
