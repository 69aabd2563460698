"""The named ways to weigh a graph's edges. Each may overwrite the adjacency's lengths."""

from collections.abc import Callable

import numpy as np

from chameleon.graph.structure import SMALLEST_WEIGHT, Geometry
from chameleon.graph.symmetric import Adjacency
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.threads import map_ranges
from chameleon.search.index import Neighbors

_NONE_SHARED = 0.01  # counted in place of zero, as for a bridge, since weights must be positive
_ROWS_PER_TASK = 8192


def local_scale(adjacency: Adjacency, geometry: Geometry, neighbors: Neighbors) -> Floats:
    """(1 + d² / (4 rᵢ rⱼ))⁻⁴, halved unless both ends list each other.

    Near edges weigh as under exp(-d² / (rᵢ rⱼ)), and far ones can still be told apart.
    """
    inverse_radii = 0.5 / geometry.radii
    map_ranges(
        lambda start, stop: _weigh(*adjacency, inverse_radii, start, stop),
        len(inverse_radii),
        _ROWS_PER_TASK,
    )
    return adjacency.lengths


@lean_kernel
def _weigh(
    indptr: Ints, indices: Ints, values: Floats, inverse_radii: Floats, start: int, stop: int
) -> None:
    one = np.float32(1)
    for vertex in range(start, stop):
        for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
            length = values[edge]
            ratio = (length * inverse_radii[vertex]) * (
                length * inverse_radii[np.uint32(indices[edge])]
            )
            root = one / (one + ratio)
            weight = (root * root) * (root * root) * (one if length > 0 else np.float32(0.5))
            values[edge] = max(weight, np.float32(SMALLEST_WEIGHT))


def inverse_distance(adjacency: Adjacency, geometry: Geometry, neighbors: Neighbors) -> Floats:
    """1 / d, with d in units of the typical distance to a nearest neighbour."""
    return 1 / np.abs(adjacency.lengths).clip(SMALLEST_WEIGHT, 1 / SMALLEST_WEIGHT)


def shared_neighbors(adjacency: Adjacency, geometry: Geometry, neighbors: Neighbors) -> Floats:
    """The share of their k nearest that both ends have in common, each counting itself too."""
    n = len(neighbors.indices)
    map_ranges(
        lambda start, stop: _share(*adjacency, neighbors.indices, start, stop, np.full(n + 1, -1)),
        n,
        max(_ROWS_PER_TASK, n // 8),
    )
    return adjacency.lengths


@lean_kernel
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
    "local_scale": local_scale,
    "inverse_distance": inverse_distance,
    "shared_neighbors": shared_neighbors,
    "unweighted": lambda adjacency, *_: np.ones_like(adjacency.lengths),
}
