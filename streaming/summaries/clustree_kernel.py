"""ClusTree's inner loop: the descent under a budget, and making room in a leaf.

Between insertions, every inner entry is the sum of its buffer and its child's entries.
"""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from streaming.summaries.clustree_nodes import (
    HEIGHT,
    NONE,
    ROOT,
    Nodes,
    Walk,
    append,
    detach,
    discard,
    extreme_pair,
    split,
)
from streaming.summaries.slot_pairs import merge_pair, separation
from streaming.summaries.store import (
    FADED,
    SCATTER,
    TIME_SCATTER,
    WEIGHT,
    Store,
    absorb,
    fade,
    fading,
    open_slot,
    squared_distance,
    stage_point,
)

FADED_WEIGHT = 0.1  # a lighter entry no longer counts, and gives way to a new one


@lean_kernel
def learn(
    store: Store,
    tree: Nodes,
    walk: Walk,
    points: Floats,
    times: Floats,
    clocks: Floats,
    budgets: Ints,
) -> None:
    for row in range(len(points)):
        stage_point(store, points, row, times[row], clocks[row])
        insert(store, tree, walk, budgets[row], clocks[row])


@lean_kernel
def insert(store: Store, tree: Nodes, walk: Walk, budget: int, clock: float) -> None:
    """Carry the incoming slot down through at most `budget` nodes, which is 1 to the limit."""
    incoming, node, hitchhiker = len(store.ids), tree.state[ROOT], int(NONE)
    leaf_level = tree.state[HEIGHT] - 1
    for level in range(leaf_level):
        entry = _nearest_entry(store, tree, walk, node, incoming)
        absorb(store, entry, incoming)
        if hitchhiker != NONE:
            own = _nearest_entry(store, tree, walk, node, hitchhiker)
            fade(store, hitchhiker, clock)
            absorb(store, own, hitchhiker)
            tree.buffers[own] = _pooled(store, tree.buffers[own], hitchhiker, clock)
        if level + 1 == budget:
            waiting = open_slot(store, incoming)
            tree.buffers[entry] = _pooled(store, tree.buffers[entry], waiting, clock)
            return
        # A hitchhiker that goes the same way has just joined this buffer, and so rides on.
        hitchhiker, tree.buffers[entry] = tree.buffers[entry], NONE
        walk.nodes[level], walk.chosen[level], node = node, entry, tree.children[entry]
    walk.nodes[leaf_level] = node
    entry = _nearest_entry(store, tree, walk, node, incoming)
    if entry != NONE and _covers(store, entry, incoming):
        absorb(store, entry, incoming)
    else:
        append(tree, node, open_slot(store, incoming))
    if hitchhiker != NONE:
        append(tree, node, hitchhiker)
    while tree.sizes[node] > walk.fanout:
        _make_room(store, tree, walk, leaf_level, budget, clock)


@lean_kernel
def _nearest_entry(store: Store, tree: Nodes, walk: Walk, node: int, slot: int) -> int:
    best, best_gap = NONE, np.inf
    for at in range(tree.sizes[node]):
        gap = separation(store, tree.entries[node, at], slot, walk.manhattan)
        if gap < best_gap:
            best, best_gap = tree.entries[node, at], gap
    return best


@lean_kernel
def _pooled(store: Store, buffer: int, slot: int, clock: float) -> int:
    return slot if buffer == NONE else merge_pair(store, buffer, slot, clock)[0]


@lean_kernel
def _covers(store: Store, entry: int, slot: int) -> bool:
    """Whether a slot's centre is within the entry's radius."""
    moments = store.moments
    return squared_distance(store, entry, slot) * moments[entry, WEIGHT] <= moments[entry, SCATTER]


@lean_kernel
def _make_room(
    store: Store, tree: Nodes, walk: Walk, leaf_level: int, budget: int, clock: float
) -> None:
    """Drop a faded entry of the leaf; or split it, if a node above has room; or merge a pair."""
    leaf, level = walk.nodes[leaf_level], leaf_level
    while level >= 0 and tree.sizes[walk.nodes[level]] >= walk.fanout:
        if _drop_faded(store, tree, walk, level, clock):
            break
        level -= 1
    if level >= 0 or tree.state[HEIGHT] < budget:
        for overfull in range(leaf_level, level, -1):
            split(store, tree, walk, overfull, clock)
    else:
        a, b = extreme_pair(store, tree, walk, leaf, 1.0)
        detach(tree, leaf, merge_pair(store, a, b, clock)[1])


@lean_kernel
def _drop_faded(store: Store, tree: Nodes, walk: Walk, level: int, clock: float) -> bool:
    """Drop the lightest entry of the walk's node if it has faded, and tell whether it had."""
    node, moments = walk.nodes[level], store.moments
    lightest, least = NONE, FADED_WEIGHT
    for at in range(tree.sizes[node]):
        slot = tree.entries[node, at]
        # A tangent under the fading curve clears most entries without an exponential.
        if moments[slot, WEIGHT] * (1 - 0.7 * (clock - moments[slot, FADED])) < least:
            weight = moments[slot, WEIGHT] * fading(store, slot, clock)
            if weight < least:
                lightest, least = slot, weight
    if lightest == NONE:
        return False
    # Adding the negative is stable here: what has just passed these entries outweighs it.
    fade(store, lightest, clock)
    for column in (WEIGHT, SCATTER, TIME_SCATTER):
        moments[lightest, column] *= -1
    for above in range(level):
        absorb(store, walk.chosen[above], lightest)
    detach(tree, node, lightest)
    discard(store, tree, walk, lightest)
    return True
