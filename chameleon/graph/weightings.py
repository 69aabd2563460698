"""The named ways to weigh a graph's edges. Each may overwrite the adjacency's lengths."""

from collections.abc import Callable

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.graph.search.index import Neighbors
from chameleon.graph.structure import SMALLEST_WEIGHT, Geometry
from chameleon.graph.symmetric import Adjacency
from chameleon.graph.weights import local_scale_weights
from chameleon.kernels import kernel
from chameleon.threads import map_ranges

_NONE_SHARED = 0.01  # counted in place of zero, as for a bridge, since weights must be positive
_FEWEST_ROWS_PER_TASK = 8192


def inverse_distance(adjacency: Adjacency, geometry: Geometry, neighbors: Neighbors) -> Floats:
    """1 / d, with d in units of the typical distance to a nearest neighbour."""
    return 1 / np.abs(adjacency.lengths).clip(SMALLEST_WEIGHT, 1 / SMALLEST_WEIGHT)


def shared_neighbors(adjacency: Adjacency, geometry: Geometry, neighbors: Neighbors) -> Floats:
    """The share of their k nearest that both ends have in common, each counting itself too."""
    n = len(neighbors.indices)
    map_ranges(
        lambda start, stop: _share(*adjacency, neighbors.indices, start, stop, np.full(n + 1, -1)),
        n,
        max(_FEWEST_ROWS_PER_TASK, n // 8),
    )
    return adjacency.lengths


@kernel
def _share(
    indptr: Ints, indices: Ints, values: Floats, lists: Ints, start: int, stop: int, marks: Ints
) -> None:
    k = lists.shape[1]
    for vertex in range(start, stop):
        marks[vertex] = vertex
        for rank in range(k):
            marks[lists[vertex, rank]] = vertex
        marks[-1] = -1  # the spare slot, which the padding of short lists points to
        for edge in range(indptr[vertex], indptr[vertex + 1]):
            other = indices[edge]
            shared = int(marks[other] == vertex)
            for rank in range(k):
                shared += marks[lists[other, rank]] == vertex
            values[edge] = max(shared, _NONE_SHARED) / (k + 1)


WEIGHTS: dict[str, Callable[[Adjacency, Geometry, Neighbors], Floats]] = {
    "local_scale": lambda adjacency, geometry, _: local_scale_weights(adjacency, geometry),
    "inverse_distance": inverse_distance,
    "shared_neighbors": shared_neighbors,
    "unweighted": lambda adjacency, *_: np.ones_like(adjacency.lengths),
}
