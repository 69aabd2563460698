"""The next step of a pass: the one vertex that FM moves, or the two that KL swaps.

`rooms` is the weight that each of the two sides may still take on.
"""

import numpy as np

from chameleon.refinement.gain_queue import ROOT, Queue, next_position, size
from chameleon.runtime.arrays import Csr, Floats
from chameleon.runtime.kernels import lean_kernel

NOBODY = -1
_MOST_MISFITS = 16  # partners too heavy or too light, before a search for a swap moves on


@lean_kernel
def best_move(queues: tuple[Queue, Queue], vertex_weights: Floats, rooms: Floats) -> int:
    """The vertex of highest gain on either side, preferring one that fits on the other."""
    best, best_gain = NOBODY, 0.0
    for side in range(2):
        vertices, gains, _ = queues[side]
        fits = size(queues[side]) > 0 and vertex_weights[vertices[ROOT]] <= rooms[1 - side]
        if fits and (best == NOBODY or gains[ROOT] > best_gain):
            best, best_gain = vertices[ROOT], gains[ROOT]
    fuller = queues[int(rooms[1] < rooms[0])]
    # Under a tight limit nothing fits, so the pass goes through a state that it cannot keep.
    return fuller.vertices[ROOT] if best == NOBODY and size(fuller) else best


@lean_kernel
def best_swap(
    csr: Csr, queues: tuple[Queue, Queue], vertex_weights: Floats, rooms: Floats
) -> tuple[int, int]:
    """The two vertices, one a side, whose exchange gains most and fits."""
    best, best_partner, best_gain = NOBODY, NOBODY, -np.inf
    vertices, gains, _ = queues[0]
    position, misfits = min(size(queues[0]), size(queues[1]), ROOT), 0
    while position and misfits < _MOST_MISFITS:
        # An edge between the two only lowers their gain, so the sum bounds all that lie below.
        promising = gains[position] + queues[1].gains[ROOT] > best_gain
        if promising:
            vertex, needed = vertices[position], best_gain - gains[position]
            partner, gain, misfit = _partner(csr, queues[1], vertex_weights, rooms, vertex, needed)
            if partner != NOBODY:
                best, best_partner, best_gain = vertex, partner, gains[position] + gain
            misfits += misfit
        position = next_position(queues[0], position, promising)
    return best, best_partner


@lean_kernel
def _partner(
    csr: Csr, queue: Queue, vertex_weights: Floats, rooms: Floats, vertex: int, needed: float
) -> tuple[int, float, bool]:
    """The best partner that adds more than `needed`, what it adds, and whether any did not fit."""
    vertices, gains, _ = queue
    best, position, misfits = NOBODY, ROOT, 0
    while position and misfits < _MOST_MISFITS:
        promising = gains[position] > needed
        if promising:
            other = vertices[position]
            if -rooms[0] <= vertex_weights[vertex] - vertex_weights[other] <= rooms[1]:
                gain = gains[position] - 2 * _edge_weight(csr, vertex, other)
                if gain > needed:
                    best, needed = other, gain
            else:
                misfits += 1
        position = next_position(queue, position, promising)
    return best, needed, misfits > 0


@lean_kernel
def _edge_weight(csr: Csr, vertex: int, other: int) -> float:
    indptr, indices, weights = csr
    if indptr[vertex + 1] - indptr[vertex] > indptr[other + 1] - indptr[other]:
        vertex, other = other, vertex
    for edge in range(indptr[vertex], indptr[vertex + 1]):
        if indices[edge] == other:
            return weights[edge]
    return 0.0
