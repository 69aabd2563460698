"""Moves single vertices between groups to raise modularity, as the Louvain method does.

Ties go to the lowest group, so a result follows the given order and numbers, and not the CSR's.
"""

from typing import NamedTuple

import numpy as np

from chameleon.graph.exchange import WEAKEST_TIE
from chameleon.graph.groups import compact, contract
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Csr, Floats, Ints, Mask
from chameleon.runtime.kernels import inlined, lean_kernel
from chameleon.runtime.threads import map_ranges, thread_count

_MOST_PASSES = 20
_MANY_EDGES, _BATCHES = 300_000, 12  # from this many stored edges, a batch chooses at once
_SETTLED_SHARE = 0.002  # of the vertices; a pass in batches that moves no more is the last


class _Groups(NamedTuple):
    of_vertex: Ints
    sizes: Ints
    totals: Floats  # of their volumes
    is_due: Mask  # a vertex is due another visit only once a neighbour has moved; one spare
    spare: Ints  # one number: how many more groups may be emptied


class _Scratch(NamedTuple):
    ties: Floats  # to each group; zero between visits
    met: Ints  # the groups that are tied to


def _scratch(n_groups: int, kind: type) -> _Scratch:
    return _Scratch(np.zeros(n_groups, kind), np.empty(n_groups + 1, np.uint32))


def volumes_of(graph: Graph) -> Floats:
    """Each vertex's summed edge weight."""
    volumes = np.empty(graph.n_vertices)
    _add_weights(graph.indptr, graph.weights, volumes)
    return volumes


def raise_modularity(
    graph: Graph, volumes: Floats, groups: Ints, order: Ints, fewest: int, resolution: float = 1.0
) -> Ints:
    """Visit the vertices in `order` until they settle, keeping at least `fewest` groups."""
    sizes, totals = np.bincount(groups), np.bincount(groups, volumes)
    spare, penalty = np.array([np.count_nonzero(sizes) - fewest]), resolution / (totals.sum() or 1)
    state = _Groups(groups.astype(np.int32), sizes, totals, np.ones(len(groups) + 1, bool), spare)
    if len(graph.indices) < _MANY_EDGES:
        _settle(graph.csr, volumes, penalty, order, state, _scratch(len(sizes), np.float64))
    else:
        _settle_in_batches(graph.csr, volumes, penalty, order, state)
    return compact(state.of_vertex)


def joined_by_modularity(
    graph: Graph, volumes: Floats, groups: Ints, resolution: float, order: Ints | None = None
) -> Ints:
    """Join whole groups while modularity rises, level upon level, then move single vertices."""
    coarse, totals = contract(graph, groups), np.bincount(groups, volumes)
    each = np.arange(coarse.n_vertices)
    joined = raise_modularity(coarse, totals, each, each, 1, resolution)
    if 1 < joined.max() + 1 < len(each):
        joined = joined_by_modularity(coarse, totals, joined, resolution)
    order = np.arange(len(groups)) if order is None else order
    return raise_modularity(graph, volumes, joined[groups], order, 1, resolution)


def _settle_in_batches(
    csr: Csr, volumes: Floats, penalty: float, order: Ints, state: _Groups
) -> None:
    """A batch chooses on all threads while nothing moves, so the threads change nothing."""
    batches = [(each, np.sort(each)) for each in np.array_split(order, _BATCHES)]
    targets = state.of_vertex.copy()
    scratches = [_scratch(len(state.sizes), np.float32) for _ in range(thread_count())]

    def choose(due: Ints) -> None:
        grain = 1 + max(len(due) // len(scratches), _MANY_EDGES * len(order) // (10 * len(csr[1])))
        map_ranges(
            lambda a, b: _choose(
                csr, volumes, penalty, due[a:b], state, scratches[a // grain], targets
            ),
            len(due),
            grain,
        )

    for _ in range(_MOST_PASSES):
        moved = 0
        for in_order, in_memory_order in batches:
            due = in_memory_order[state.is_due[in_memory_order]]
            state.is_due[due] = False
            choose(due)
            moved += _follow(volumes, in_order, state, targets)
        if moved <= _SETTLED_SHARE * len(order):
            return


@lean_kernel
def _add_weights(indptr: Ints, weights: Floats, volumes: Floats) -> None:
    for vertex in range(len(volumes)):
        total = 0.0
        for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
            total += weights[edge]
        volumes[vertex] = total


@inlined
def _best_group(
    csr: Csr, volume: float, penalty: float, vertex: int, state: _Groups, scratch: _Scratch
) -> int:
    """If that is not its own, the neighbours elsewhere become due."""
    indptr, indices, weights = csr
    groups, totals, is_due = state.of_vertex, state.totals, state.is_due
    ties, met = scratch
    first, last, n_met = np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1]), np.uint64(0)
    for edge in range(first, last):  # without a branch, which would be a coin's toss
        group = met[n_met] = np.uint32(groups[np.uint32(indices[edge])])
        n_met += np.uint64(ties[group] == 0)
        ties[group] += weights[edge]
    home, share = np.uint32(groups[vertex]), volume * penalty
    best, best_gain = home, ties[home] - share * (totals[home] - volume)
    ties[home] = 0
    for position in range(n_met):
        group = met[position]
        tie, ties[group] = ties[group], 0
        if tie >= best_gain and tie > WEAKEST_TIE / 2:
            gain = tie - share * totals[group]
            if gain > best_gain or (gain == best_gain and group < best != home):
                best, best_gain = group, gain
    if best != home:
        for edge in range(first, last):
            other = np.uint32(indices[edge])
            is_due[other if groups[other] != best else np.uint32(len(groups))] = True
    return int(best)


@inlined
def _move(vertex: int, target: int, volume: float, state: _Groups) -> bool:
    groups, sizes, totals, _, spare = state
    home = groups[vertex]
    if target == home or not sizes[target] or (sizes[home] == 1 and spare[0] <= 0):
        return False
    groups[vertex] = target
    sizes[home], sizes[target] = sizes[home] - 1, sizes[target] + 1
    totals[home], totals[target] = totals[home] - volume, totals[target] + volume
    spare[0] -= sizes[home] == 0
    return True


@lean_kernel
def _settle(
    csr: Csr, volumes: Floats, penalty: float, order: Ints, state: _Groups, scratch: _Scratch
) -> None:
    for _ in range(_MOST_PASSES):
        moved = 0
        for position in range(len(order)):
            vertex = order[position]
            if state.is_due[vertex]:
                state.is_due[vertex] = False
                best = _best_group(csr, volumes[vertex], penalty, vertex, state, scratch)
                moved += _move(vertex, best, volumes[vertex], state)
        if not moved:
            return


@lean_kernel
def _choose(
    csr: Csr,
    volumes: Floats,
    penalty: float,
    due: Ints,
    state: _Groups,
    scratch: _Scratch,
    targets: Ints,
) -> None:
    for position in range(len(due)):
        vertex = due[position]
        targets[vertex] = _best_group(csr, volumes[vertex], penalty, vertex, state, scratch)


@lean_kernel
def _follow(volumes: Floats, batch: Ints, state: _Groups, targets: Ints) -> int:
    """A vertex whose choice was emptied meanwhile stays, and chooses again."""
    moved = 0
    for position in range(len(batch)):
        vertex = batch[position]
        if targets[vertex] != state.of_vertex[vertex]:
            has_moved = _move(vertex, targets[vertex], volumes[vertex], state)
            targets[vertex] = state.of_vertex[vertex]
            state.is_due[vertex] |= not has_moved
            moved += has_moved
    return moved
