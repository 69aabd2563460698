"""Builds a kd-tree whose leaves each fill the vector lanes."""

from typing import NamedTuple

import numpy as np

from chameleon.runtime import lanes
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import inlined, lean_kernel
from chameleon.runtime.lanes import WIDTH
from chameleon.runtime.threads import map_ranges, thread_count

_SMALLEST_SHARE = 4000  # points in a subtree that a thread takes whole
_GUESSES = 10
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
    n_nodes, leaves = 2 * n_leaves - 1, lanes.aligned_rows(n_leaves * n_columns)
    starts, stops, rights, axes = np.zeros((4, n_nodes), np.int64)
    lows, highs = np.empty((2, n_nodes, n_columns))
    stops[0] = n_points
    tree = KdTree(points, leaves, starts, stops, rights, axes, lows, highs)
    columns = np.empty((n_columns + 1, n_points))
    columns[:-1], columns[-1] = points.T, np.arange(n_points)  # the numbers move with the points
    spare, places = np.empty((2, n_points)), np.empty(n_points, np.uint32)

    def grow(nodes: Ints, whole_subtrees: bool) -> None:
        def task(start: int, _: int) -> None:
            node = nodes[start]
            n_leaves = -(-(stops[node] - starts[node]) // WIDTH)
            last = node + (2 * n_leaves - 1 if whole_subtrees else 1)
            _split_nodes(tree, node, last, columns, spare, places)

        map_ranges(task, len(nodes), 1)

    nodes = np.zeros(1, np.int64)
    while len(nodes) < thread_count() and n_points >= 2 * len(nodes) * _SMALLEST_SHARE:
        grow(nodes, whole_subtrees=False)
        nodes = np.r_[nodes + 1, rights[nodes]]
    grow(nodes, whole_subtrees=True)
    return tree, columns[-1].astype(np.int32)


@lean_kernel
def _split_nodes(
    tree: KdTree, first: int, last: int, columns: Floats, spare: Floats, places: Ints
) -> None:
    """Halve each node along its widest column, keeping the order of points within each half."""
    points, leaves, starts, stops, rights, axes, lows, highs = tree
    n_columns = points.shape[1]
    for node in range(first, last):
        start, stop = starts[node], stops[node]
        axis, widest = 0, 0.0
        for column in range(n_columns):
            low, high = _extremes(columns[column, start:stop])
            lows[node, column], highs[node, column] = low, high
            if high - low > widest * 1.0001:  # rounding must not choose between equal widths
                axis, widest = column, high - low
        if stop - start <= WIDTH:
            for column in range(n_columns):
                row = start // WIDTH * n_columns + column
                for vertex in range(start, stop):
                    points[vertex, column] = leaves[row, vertex - start] = columns[column, vertex]
            continue
        left_leaves = (stop - start + WIDTH - 1) // WIDTH // 2
        left, right, middle = node + 1, node + 2 * left_leaves, start + left_leaves * WIDTH
        axes[node], rights[node] = axis, right
        starts[left], stops[left], starts[right], stops[right] = start, middle, middle, stop
        values, moves = columns[axis, start:stop], places[start:stop]
        below, above = spare[0, start:stop], spare[1, start:stop]
        n_left = middle - start
        median, n_less = _cut(values, n_left, lows[node, axis], highs[node, axis], below, above)
        _plan_moves(values, median, n_less, n_left, moves)
        for column in range(n_columns + 1):
            _move(columns[column, start:stop], moves, below)


@inlined
def _extremes(values: Floats) -> tuple[float, float]:
    lows = highs = lanes.spread(values[0])
    whole = len(values) // WIDTH
    for row in range(whole):
        some = lanes.load_run(values, row)
        lows, highs = lanes.minimum(lows, some), lanes.maximum(highs, some)
    low, high = lanes.least(lows), lanes.greatest(highs)
    for i in range(whole * WIDTH, len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, high


@inlined
def _cut(
    values: Floats, rank: int, low: float, high: float, below: Floats, above: Floats
) -> tuple[float, int]:
    """A value that parts the `rank` least from the rest, and how many are less than it.

    Counting vectorises, unlike selecting, so interpolated guesses close in on it first.
    """
    n_low, n_high = 0, len(values)
    for _ in range(_GUESSES):
        guess, n_less = low + (high - low) * ((rank - n_low) / (n_high - n_low)), 0
        for i in range(len(values)):
            n_less += values[i] < guess
        if n_less == rank:
            return guess, n_less
        low, n_low = (guess, n_less) if n_less < rank else (low, n_low)
        high, n_high = (high, n_high) if n_less < rank else (guess, n_less)
    size = np.uint64(0)
    for i in range(len(values)):
        below[size] = values[i]
        size += np.uint64((values[i] >= low) & (values[i] <= high))
    median, n_less = _select(below, int(np.int64(size)), rank - n_low, above)
    return median, n_low + n_less


@inlined
def _select(values: Floats, size: int, rank: int, spare: Floats) -> tuple[float, int]:
    """The value of a given rank and how many are less, by a quickselect without branches.

    It looks at the first `size` values, and overwrites them.
    """
    below, above, n_less, draw = values, spare, 0, 1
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


@inlined
def _plan_moves(values: Floats, median: float, n_less: int, n_left: int, moves: Ints) -> None:
    """Send left the values below the median, and as many of its first ties as there is room for."""
    ties_end, room = 0, n_left - n_less
    while room:
        room -= values[ties_end] == median
        ties_end += 1
    for i in range(len(values)):
        moves[i] = (values[i] < median) | ((values[i] == median) & (i < ties_end))
    left = 0
    for i in range(len(values)):
        goes_left = moves[i]
        moves[i] = left + ((goes_left - 1) & (n_left + i - 2 * left))
        left += goes_left


@inlined
def _move(values: Floats, moves: Ints, spare: Floats) -> None:
    for i in range(len(values)):
        spare[moves[i]] = values[i]
    for i in range(len(values)):
        values[i] = spare[i]
