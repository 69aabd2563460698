"""Edge weights that do not depend on the data's units or its local density."""

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.graph.structure import SMALLEST_WEIGHT, Geometry
from chameleon.graph.symmetric import Adjacency
from chameleon.kernels import kernel
from chameleon.threads import map_ranges

_ROWS_PER_TASK = 8192


def local_scale_weights(adjacency: Adjacency, geometry: Geometry) -> Floats:
    """(1 + d² / (4 rᵢ rⱼ))⁻⁴, halved unless both ends list each other. Overwrites the lengths.

    Near edges weigh as under exp(-d² / (rᵢ rⱼ)), and far ones can still be told apart.
    """
    inverse_radii = 0.5 / geometry.radii
    map_ranges(
        lambda start, stop: _weigh(*adjacency, inverse_radii, start, stop),
        len(inverse_radii),
        _ROWS_PER_TASK,
    )
    return adjacency.lengths


@kernel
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
