"""Builds a kd-tree whose leaves each fill the vector lanes."""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel, vector_kernel
from chameleon.runtime.lanes import WIDTH, aligned_rows
from chameleon.runtime.threads import map_ranges, thread_count

_SMALLEST_SHARE = 4000  # points in a subtree that a thread takes whole
MAX_DEPTH = 64


class KdTree(NamedTuple):
    """Nodes are in preorder: a node's left child is the next node."""

    points: Floats  # (vertices, columns), leaf after leaf
    leaves: Floats  # (leaves * columns, WIDTH): the same, with each leaf transposed
    starts: Ints  # a node holds points[start:stop]
    stops: Ints
    rights: Ints  # the right child; 0 at a leaf
    axes: Ints  # the column that a node splits on
    lows: Floats  # (nodes, columns): the corners of each node's tight box
    highs: Floats


def build_kdtree(points: Floats) -> tuple[KdTree, Ints]:
    """Return the tree, and which of `points` each of its vertices is. Reorders `points`."""
    n_points, n_columns = points.shape
    n_leaves = -(-n_points // WIDTH)
    n_nodes, leaves = 2 * n_leaves - 1, aligned_rows(n_leaves * n_columns)
    starts, stops, rights, axes = np.zeros((4, n_nodes), np.int64)
    lows, highs = np.empty((2, n_nodes, n_columns))
    stops[0] = n_points
    tree = KdTree(points, leaves, starts, stops, rights, axes, lows, highs)
    columns, order = np.array(points.T, order="C"), np.arange(n_points, dtype=np.float64)
    spare, places = np.empty((2, n_points)), np.empty(n_points, np.uint32)

    def grow(nodes: Ints, whole_subtrees: bool) -> None:
        def task(start: int, _: int) -> None:
            node = nodes[start]
            n_leaves = -(-(stops[node] - starts[node]) // WIDTH)
            last = node + (2 * n_leaves - 1 if whole_subtrees else 1)
            _split_nodes(tree, node, last, columns, order, spare, places)

        map_ranges(task, len(nodes), 1)

    nodes = np.zeros(1, np.int64)
    while len(nodes) < thread_count() and n_points >= 2 * len(nodes) * _SMALLEST_SHARE:
        grow(nodes, whole_subtrees=False)
        nodes = np.r_[nodes + 1, rights[nodes]]
    grow(nodes, whole_subtrees=True)
    return tree, order.astype(np.int32)


@kernel
def _split_nodes(
    tree: KdTree, first: int, last: int, columns: Floats, order: Floats, spare: Floats, places: Ints
) -> None:
    """Halve each node along its widest column, keeping the order of points within each half."""
    points, leaves, starts, stops, rights, axes, lows, highs = tree
    for node in range(first, last):
        start, stop = starts[node], stops[node]
        axis, widest = 0, 0.0
        for column in range(len(columns)):
            low, high = _extremes(columns[column, start:stop])
            lows[node, column], highs[node, column] = low, high
            if high - low > widest * 1.0001:  # rounding must not choose between equal widths
                axis, widest = column, high - low
        if stop - start <= WIDTH:
            for column in range(len(columns)):
                row = start // WIDTH * len(columns) + column
                for vertex in range(start, stop):
                    points[vertex, column] = leaves[row, vertex - start] = columns[column, vertex]
            continue
        left_leaves = (stop - start + WIDTH - 1) // WIDTH // 2
        left, right, middle = node + 1, node + 2 * left_leaves, start + left_leaves * WIDTH
        axes[node], rights[node] = axis, right
        starts[left], stops[left], starts[right], stops[right] = start, middle, middle, stop
        values, moves = columns[axis, start:stop], places[start:stop]
        below, above = spare[0, start:stop], spare[1, start:stop]
        median, n_less = _select(values, middle - start, below, above)
        _plan_moves(values, median, n_less, middle - start, moves)
        _move(order[start:stop], moves, below)
        for column in range(len(columns)):
            _move(columns[column, start:stop], moves, below)


@vector_kernel
def _extremes(values: Floats) -> tuple[float, float]:
    low = high = values[0]
    for i in range(len(values)):
        low = values[i] if values[i] < low else low
        high = values[i] if values[i] > high else high
    return low, high


@kernel
def _select(values: Floats, rank: int, below: Floats, above: Floats) -> tuple[float, int]:
    """The value of a given rank and how many are less, by a quickselect without branches."""
    size, n_less, draw = len(values), 0, 1
    while True:
        draw = draw * 48271 % 2147483647  # scattered picks, so that no order of rows is slow
        a, b, c = values[draw * size >> 31], values[size // 2], values[size - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        n_below = n_above = np.uint64(0)
        for i in range(size):
            value = values[i]
            below[n_below] = above[n_above] = value
            n_below += np.uint64(value < pivot)
            n_above += np.uint64(value > pivot)
        # The counts are unsigned to spare the loop a check for negative indices.
        n_lower, n_higher = int(np.int64(n_below)), int(np.int64(n_above))
        if rank < n_less + n_lower:
            values, size = below, n_lower
        elif rank >= n_less + size - n_higher:
            values, size, n_less = above, n_higher, n_less + size - n_higher
        else:
            return pivot, n_less + n_lower


@kernel
def _plan_moves(values: Floats, median: float, n_less: int, n_left: int, moves: Ints) -> None:
    left, right, ties_for_left = 0, n_left, n_left - n_less
    for i in range(len(values)):
        is_tie = values[i] == median
        goes_left = (values[i] < median) | (is_tie & (ties_for_left > 0))
        ties_for_left -= is_tie
        moves[i] = right + goes_left * (left - right)
        left += goes_left
        right += 1 - goes_left


@kernel
def _move(values: Floats, moves: Ints, spare: Floats) -> None:
    for i in range(len(values)):
        spare[moves[i]] = values[i]
    for i in range(len(values)):
        values[i] = spare[i]
