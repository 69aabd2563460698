"""A cost and a vertex packed in one float64, so that min and max alone rank neighbours.

A cost is any non-negative value that grows with distance. The vertex takes the place of its lowest
bits, leaving float32's precision and float64's range: ties go to the lower vertex, whatever the
order of the search. Infinity stands for no vertex.
"""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import inlined

VERTEX_MASK = 2**28 - 1
MIN_COST = 1e-300  # for rows that differ, where a metric calls them equal
MAX_COST = 1e300


def pack(costs: Floats, vertices: Ints) -> Floats:
    words = np.ascontiguousarray(costs, dtype=np.float64).view(np.int64)
    return ((words + VERTEX_MASK // 2) & ~VERTEX_MASK | vertices).view(np.float64)


def vertices_of(keys: Floats) -> Ints:
    return keys.view(np.int64).astype(np.int32) & VERTEX_MASK


def costs_of(keys: Floats) -> Floats:
    return (keys.view(np.int64) & ~VERTEX_MASK).view(np.float64)


@inlined
def key_of(cost: float, vertex: int) -> float:
    word = np.float64(min(cost, MAX_COST)).view(np.int64)
    return np.int64((word + VERTEX_MASK // 2) & ~VERTEX_MASK | vertex).view(np.float64)


@inlined
def offer(best: Floats, row: int, cost: float, vertex: int) -> None:
    """Put a vertex into the ascending keys `best[row]`, if it beats the last of them."""
    key = key_of(cost, vertex)
    for slot in range(best.shape[1]):
        held = best[row, slot]
        best[row, slot] = min(held, key)
        key = max(held, key)
