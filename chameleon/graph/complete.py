"""The complete graph."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.builder import Builder, neighbor_lengths
from chameleon.graph.epsilon import join_within
from chameleon.graph.symmetric import Adjacency
from chameleon.runtime.parameters import check_count
from chameleon.search.index import Edges, Index, Neighbors


@dataclass(frozen=True)
class CompleteGraph(Builder):
    """Joins every two vertices whose distance is known.

    Parameters
    ----------
    max_vertices : int
        More distinct rows than this are refused, because the edges grow with their square.
    weights : str
        As for `UnionGraph`.
    """

    max_vertices: int = 2000

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("max_vertices", self.max_vertices)

    def join(self, index: Index, neighbors: Neighbors) -> tuple[Adjacency, Edges]:
        n = index.n_vertices
        if n > self.max_vertices:
            raise ValueError(
                f"the complete graph of {n:,} distinct rows has {n * (n - 1) // 2:,} edges, and "
                f"time and memory grow with them; it is refused past max_vertices="
                f"{self.max_vertices:,}. Use the 'union' graph, or raise max_vertices."
            )
        return join_within(index, neighbor_lengths(index, n - 1), np.inf)
