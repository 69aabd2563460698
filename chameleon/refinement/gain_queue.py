"""A max-heap of vertices by gain, in which a vertex's gain can be changed."""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel

UNSEEN, TAKEN, ROOT = 0, -1, 1


class Queue(NamedTuple):
    """The root is at 1, so `vertices[0]` can hold the size, and position 0 means never queued."""

    vertices: Ints  # by heap position
    gains: Floats  # by heap position
    positions: Ints  # by vertex


def new_queue(positions: Ints) -> Queue:
    """An empty queue. Queues that never hold the same vertex may share `positions`."""
    return Queue(np.zeros(len(positions) + 1, np.int32), np.empty(len(positions) + 1), positions)


@lean_kernel
def size(queue: Queue) -> int:
    return queue.vertices[0]


@lean_kernel
def clear(queue: Queue) -> None:
    """Empty the queue; the caller resets the positions."""
    queue.vertices[0] = 0


@lean_kernel
def push(queue: Queue, vertex: int, gain: float) -> None:
    queue.vertices[0] += 1
    _place(queue, _rise(queue, size(queue), gain), vertex, gain)


@lean_kernel
def raise_gain(queue: Queue, vertex: int, amount: float) -> None:
    position = queue.positions[np.uint32(vertex)]
    gain = queue.gains[np.uint32(position)] + amount
    _place(queue, _rise(queue, position, gain), vertex, gain)


@lean_kernel
def lower_gain(queue: Queue, vertex: int, amount: float) -> None:
    position = queue.positions[np.uint32(vertex)]
    gain = queue.gains[np.uint32(position)] - amount
    _place(queue, _sink(queue, position, gain), vertex, gain)


@lean_kernel
def take(queue: Queue, vertex: int) -> float:
    """Remove a queued vertex, mark it `TAKEN`, and return its gain."""
    vertices, gains, positions = queue
    position, last = positions[vertex], size(queue)
    gain = gains[position]
    vertices[0] -= 1
    if position != last:
        position = _sink(queue, _rise(queue, position, gains[last]), gains[last])
        _place(queue, position, vertices[last], gains[last])
    positions[vertex] = TAKEN
    return gain


@lean_kernel
def next_position(queue: Queue, position: int, descend: bool) -> int:
    """Walk the heap depth first, skipping the lower gains below unless `descend`; 0 at the end."""
    if descend and 2 * position <= size(queue):
        return 2 * position
    while position and (position % 2 or position == size(queue)):
        position //= 2
    return position + 1 if position else 0


@lean_kernel
def _place(queue: Queue, position: int, vertex: int, gain: float) -> None:
    vertices, gains, positions = queue
    vertices[np.uint32(position)], gains[np.uint32(position)] = vertex, gain
    positions[np.uint32(vertex)] = position


@lean_kernel
def _rise(queue: Queue, hole: int, gain: float) -> int:
    vertices, gains, _ = queue
    while hole > ROOT:
        parent = np.uint32(hole >> 1)
        if gains[parent] >= gain:
            break
        _place(queue, hole, vertices[parent], gains[parent])
        hole >>= 1
    return hole


@lean_kernel
def _sink(queue: Queue, hole: int, gain: float) -> int:
    vertices, gains, _ = queue
    last = size(queue)
    while 2 * hole <= last:
        child = 2 * hole
        child += gains[np.uint32(min(child + 1, last))] > gains[np.uint32(child)]
        if gains[np.uint32(child)] <= gain:
            break
        _place(queue, hole, vertices[np.uint32(child)], gains[np.uint32(child)])
        hole = child
    return hole
