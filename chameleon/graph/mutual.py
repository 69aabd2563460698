"""The mutual k-nearest-neighbour graph."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from chameleon.graph.knn import UnionGraph
from chameleon.graph.symmetric import Adjacency
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel
from chameleon.runtime.threads import map_ranges
from chameleon.search.index import Edges, Index, Neighbors

_ROWS_PER_TASK = 4096


@dataclass(frozen=True)
class MutualGraph(UnionGraph):
    """Joins two vertices if each is among the other's k nearest, then bridges the components.

    Parameters
    ----------
    weights : str
        How edges are weighed, as for `UnionGraph`.

    References
    ----------
    Barton, Bruna and Kordík, "Chameleon 2: An Improved Graph-Based Clustering Algorithm", ACM
    TKDD, 2019.
    """

    mutual: ClassVar[bool] = True

    def join(self, index: Index, neighbors: Neighbors) -> tuple[Adjacency, Edges]:
        indices, distances = neighbors
        kept = Neighbors(np.full_like(indices, -1), np.full_like(distances, np.inf))
        map_ranges(
            lambda start, stop: _keep_returned(*neighbors, start, stop, *kept),
            len(indices),
            _ROWS_PER_TASK,
        )
        return super().join(index, kept)


@kernel
def _keep_returned(
    indices: Ints, distances: Floats, start: int, stop: int, kept: Ints, kept_distances: Floats
) -> None:
    for vertex in range(start, stop):
        count = 0
        for rank in range(indices.shape[1]):
            other, returned = indices[vertex, rank], False
            for other_rank in range(indices.shape[1]):
                returned |= indices[other, other_rank] == vertex
            if returned and other >= 0:
                kept[vertex, count], kept_distances[vertex, count] = other, distances[vertex, rank]
                count += 1
