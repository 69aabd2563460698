"""The passes that KL and FM share, between two parts.

A pass moves each vertex at most once, the best first even at a loss, and then takes back the
moves that came after the lowest cut.
"""

from typing import TypeAlias

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.refinement.gain_queue import (
    TAKEN,
    UNSEEN,
    Queue,
    clear,
    lower_gain,
    new_queue,
    push,
    raise_gain,
    take,
)
from chameleon.refinement.next_move import NOBODY, best_move, best_swap
from chameleon.runtime.arrays import Csr, Floats, Ints
from chameleon.runtime.kernels import kernel, lean_kernel

# A queue for each side, the vertices that a pass has queued, those that it has moved, and
# room for one vertex's edges.
Workspace: TypeAlias = tuple[tuple[Queue, Queue], Ints, Ints, Ints]

# Weights span 20 orders of magnitude, so a gain must stand out from the rounding of its sums.
_ROUNDING = 1e-13


def new_workspace(graph: Graph) -> Workspace:
    n_vertices = graph.n_vertices
    positions = np.zeros(n_vertices, np.int32)
    queues = new_queue(positions), new_queue(positions)
    listed, moved = np.empty(n_vertices, np.int32), np.empty(n_vertices, np.int32)
    return queues, listed, moved, np.empty(len(graph.indices) + 1, np.uint64)


@kernel
def run_passes(
    csr: Csr,
    vertex_weights: Floats,
    parts: Ints,
    sizes: Ints,
    pair: tuple[int, int],
    rooms: Floats,
    candidates: Ints,
    workspace: Workspace,
    swaps: bool,
    boundary: bool,
    passes: int,
    patience: int,
) -> bool:
    """Lower the cut between a pair of parts, keeping `sizes` and `rooms` up to date.

    Return whether anything moved.
    """
    queues, listed, moved, _ = workspace
    n_listed = len(candidates)
    for position in range(n_listed):
        listed[position] = candidates[position]
    for done in range(passes):
        n_listed = _fill_queues(csr, parts, pair, queues, listed, n_listed, boundary)
        n_moved = n_kept = 0
        gain = best_gain = handled = 0.0
        partner, kept_rooms = NOBODY, (rooms[0], rooms[1])
        while partner != NOBODY or n_moved - n_kept < patience:
            if partner != NOBODY:
                vertex, partner = partner, NOBODY
            elif swaps:
                vertex, partner = best_swap(csr, queues, vertex_weights, rooms)
            else:
                vertex = best_move(queues, vertex_weights, rooms)
            if vertex == NOBODY:
                break
            side = int(parts[vertex] == pair[1])
            gain += take(queues[side], vertex)
            _flip(parts, sizes, pair, vertex)
            rooms[side] += vertex_weights[vertex]
            rooms[1 - side] -= vertex_weights[vertex]
            n_listed, volume = _tell_neighbors(csr, parts, pair, workspace, n_listed, vertex)
            moved[n_moved], handled = vertex, handled + volume
            n_moved += 1
            allowed = partner == NOBODY and min(rooms[0], rooms[1]) >= 0 and sizes[pair[side]] > 0
            if allowed and gain > best_gain + _ROUNDING * handled:
                n_kept, best_gain, kept_rooms = n_moved, gain, (rooms[0], rooms[1])
        for position in range(n_kept, n_moved):
            _flip(parts, sizes, pair, moved[position])
        rooms[0], rooms[1] = kept_rooms
        _empty_queues(queues, listed, n_listed)
        if n_kept == 0:
            return done > 0
    return passes > 0


@lean_kernel
def _flip(parts: Ints, sizes: Ints, pair: tuple[int, int], vertex: int) -> None:
    sizes[parts[vertex]] -= 1
    parts[vertex] = pair[0] + pair[1] - parts[vertex]
    sizes[parts[vertex]] += 1


@lean_kernel
def _ties(csr: Csr, parts: Ints, pair: tuple[int, int], vertex: int) -> tuple[float, float]:
    """The weight from a vertex to the other part of the pair, and to its own."""
    indptr, indices, weights = csr
    home, away = parts[vertex], pair[0] + pair[1] - parts[vertex]
    outer = inner = 0.0
    for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
        part = parts[np.uint32(indices[edge])]
        outer += weights[edge] * np.float32(part == away)
        inner += weights[edge] * np.float32(part == home)
    return outer, inner


@lean_kernel
def _fill_queues(
    csr: Csr,
    parts: Ints,
    pair: tuple[int, int],
    queues: tuple[Queue, Queue],
    listed: Ints,
    n_listed: int,
    boundary: bool,
) -> int:
    """Queue the listed vertices that may move, drop the rest, and return how many are left."""
    n_queued = 0
    for position in range(n_listed):
        vertex = listed[position]
        if parts[vertex] == pair[0] or parts[vertex] == pair[1]:
            outer, inner = _ties(csr, parts, pair, vertex)
            if outer > 0 or not boundary:
                push(queues[int(parts[vertex] == pair[1])], vertex, outer - inner)
                listed[n_queued] = vertex
                n_queued += 1
    return n_queued


@lean_kernel
def _empty_queues(queues: tuple[Queue, Queue], listed: Ints, n_listed: int) -> None:
    clear(queues[0])
    clear(queues[1])
    positions = queues[0].positions
    for position in range(n_listed):
        positions[listed[position]] = UNSEEN


@lean_kernel
def _tell_neighbors(
    csr: Csr, parts: Ints, pair: tuple[int, int], workspace: Workspace, n_listed: int, vertex: int
) -> tuple[int, float]:
    """Update the gains around a moved vertex; return the list's length and the vertex's degree."""
    indptr, indices, weights = csr
    queues, listed, _, open_edges = workspace
    positions, volume, n_open = queues[0].positions, 0.0, 0
    joined, left = parts[vertex], pair[0] + pair[1] - parts[vertex]
    with_it, behind = (queues[0], queues[1]) if joined == pair[0] else (queues[1], queues[0])
    # Always written and sometimes kept: a branch on who has moved would be unpredictable.
    for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
        open_edges[np.uint64(n_open)] = edge
        n_open += positions[np.uint32(indices[edge])] != TAKEN
        volume += weights[edge]
    for position in range(n_open):
        edge = open_edges[position]
        other = indices[edge]
        part = parts[np.uint32(other)]
        if positions[np.uint32(other)] != UNSEEN:
            if part == left:
                raise_gain(behind, other, 2.0 * weights[edge])
            else:
                lower_gain(with_it, other, 2.0 * weights[edge])
        elif part == pair[0] or part == pair[1]:
            outer, inner = _ties(csr, parts, pair, other)
            push(behind if part == left else with_it, other, outer - inner)
            listed[n_listed] = other
            n_listed += 1
    return n_listed, volume
