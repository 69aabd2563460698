"""ClusTree's structure. Entries and buffers are slots of the store; a node lists its entries."""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel, lean_kernel
from streaming.summaries.slot_pairs import separation
from streaming.summaries.store import Store, absorb, close_slot, fade, new_store, open_slot

NONE = -1
ROOT, HEIGHT, SPARE = range(3)  # entries of `state`
_OVERFLOW = 2  # a leaf takes a point and its hitchhiker before it makes room


class Nodes(NamedTuple):
    entries: Ints  # (nodes, fanout + _OVERFLOW)
    sizes: Ints
    children: Ints  # by slot: the node that an inner entry sums, or NONE
    buffers: Ints  # by slot: the slot that waits at an inner entry, or NONE
    spare_nodes: Ints  # a stack
    state: Ints


class Walk(NamedTuple):
    """What one insertion works with, beside the tree."""

    fanout: int
    manhattan: bool
    nodes: Ints  # on the way down, by level
    chosen: Ints  # the entry taken in each
    leanings: Floats  # of the entries of a node that splits
    pending: Ints  # a stack of slots to discard


def new_tree(fanout: int, height: int, n_features: int, metric: str) -> tuple[Store, Nodes, Walk]:
    inner = sum(fanout**level for level in range(1, height))
    n_slots, n_nodes = fanout**height + 2 * inner + 2 * _OVERFLOW, inner + 1
    tree = Nodes(
        entries=np.zeros((n_nodes, fanout + _OVERFLOW), np.int64),
        sizes=np.zeros(n_nodes, np.int64),
        children=np.full(n_slots, NONE),
        buffers=np.full(n_slots, NONE),
        spare_nodes=np.arange(n_nodes - 1, -1, -1),
        state=np.array([0, 1, n_nodes - 1]),
    )
    walk = Walk(
        fanout,
        metric == "manhattan",
        nodes=np.zeros(height, np.int64),
        chosen=np.zeros(height, np.int64),
        leanings=np.zeros(fanout + _OVERFLOW),
        pending=np.zeros(height * (fanout + 1), np.int64),
    )
    return new_store(n_slots, n_features), tree, walk


@lean_kernel
def append(tree: Nodes, node: int, slot: int) -> None:
    tree.entries[node, tree.sizes[node]] = slot
    tree.sizes[node] += 1


@lean_kernel
def detach(tree: Nodes, node: int, slot: int) -> None:
    at = 0
    while tree.entries[node, at] != slot:
        at += 1
    tree.sizes[node] -= 1
    tree.entries[node, at] = tree.entries[node, tree.sizes[node]]


@lean_kernel
def discard(store: Store, tree: Nodes, walk: Walk, slot: int) -> None:
    """Free a detached entry, with its buffer and everything below it."""
    walk.pending[0], depth = slot, 1
    while depth:
        depth -= 1
        slot = walk.pending[depth]
        node, buffer = tree.children[slot], tree.buffers[slot]
        tree.children[slot] = tree.buffers[slot] = NONE
        close_slot(store, slot)
        if buffer != NONE:
            close_slot(store, buffer)
        if node != NONE:
            for at in range(tree.sizes[node]):
                walk.pending[depth] = tree.entries[node, at]
                depth += 1
            tree.spare_nodes[tree.state[SPARE]] = node
            tree.state[SPARE] += 1


@kernel
def split(store: Store, tree: Nodes, walk: Walk, level: int, clock: float) -> None:
    """Split the walk's node at that level. The entry above it must have an empty buffer."""
    node, sibling = walk.nodes[level], _new_node(tree)
    cut = _arrange(store, tree, walk, node)
    for at in range(cut, tree.sizes[node]):
        append(tree, sibling, tree.entries[node, at])
    tree.sizes[node] = cut
    if level:
        parent, old = walk.nodes[level - 1], walk.chosen[level - 1]
        detach(tree, parent, old)
        tree.children[old] = NONE
        close_slot(store, old)
    else:
        parent = tree.state[ROOT] = _new_node(tree)
        tree.state[HEIGHT] += 1
    for half in (node, sibling):
        for at in range(tree.sizes[half]):
            fade(store, tree.entries[half, at], clock)
        total = open_slot(store, tree.entries[half, 0])
        for at in range(1, tree.sizes[half]):
            absorb(store, total, tree.entries[half, at])
        tree.children[total] = half
        append(tree, parent, total)


@lean_kernel
def extreme_pair(store: Store, tree: Nodes, walk: Walk, node: int, sign: float) -> tuple[int, int]:
    """A node's closest two entries if `sign` is 1, and its farthest two if it is -1."""
    first, second, best = NONE, NONE, np.inf
    for at in range(1, tree.sizes[node]):
        for before in range(at):
            a, b = tree.entries[node, before], tree.entries[node, at]
            gap = sign * separation(store, a, b, walk.manhattan)
            if gap < best:
                first, second, best = a, b, gap
    return first, second


@lean_kernel
def _arrange(store: Store, tree: Nodes, walk: Walk, node: int) -> int:
    """Order entries between the farthest two, and return the widest gap near the middle."""
    entries, leanings, size = tree.entries, walk.leanings, tree.sizes[node]
    left, right = extreme_pair(store, tree, walk, node, -1.0)
    for end in range(size):
        slot, at = entries[node, end], end
        leaning = separation(store, slot, left, walk.manhattan)
        leaning -= separation(store, slot, right, walk.manhattan)
        while at and leanings[at - 1] > leaning:
            entries[node, at], leanings[at] = entries[node, at - 1], leanings[at - 1]
            at -= 1
        entries[node, at], leanings[at] = slot, leaning
    cut = fewest = max(size // 3, size - walk.fanout)
    for at in range(fewest, size - fewest + 1):
        if leanings[at] - leanings[at - 1] > leanings[cut] - leanings[cut - 1]:
            cut = at
    return cut


@lean_kernel
def _new_node(tree: Nodes) -> int:
    tree.state[SPARE] -= 1
    node = tree.spare_nodes[tree.state[SPARE]]
    tree.sizes[node] = 0
    return node
