"""Collapses equal rows, into an order that depends only on the set of distinct rows."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.threads import map_ranges
from chameleon.search.coordinates import median_row

_GRAIN = 1 << 16


def distinct_rows(points: Floats) -> tuple[Floats, Ints]:
    """Return a copy of the distinct rows, and every row's place among them."""
    firsts, place_of_row = distinct_places(points)
    return points.take(firsts, axis=0), place_of_row


def distinct_places(points: Floats) -> tuple[Ints, Ints]:
    """Return one row of each kind, and every row's place among those.

    Rows are sorted by their height along a direction that no grid lines up with, so equal rows
    become adjacent, and scaling or shifting the data keeps the order.
    """
    n_rows, n_columns = points.shape
    direction = 0.5 + np.random.default_rng(0).random(int(n_columns)) / 2
    # Heights are sorted with fewer bits, of which most are kept near a typical height.
    typical = float(median_row(np.einsum("ij,j", points[:: n_rows // 64 + 1], direction)))
    row_mask = (1 << n_rows.bit_length()) - 1
    heights, words = np.empty(n_rows), np.empty(n_rows, np.int64)
    map_ranges(
        lambda start, stop: _measure(
            points, direction, typical, row_mask, start, stop, heights, words
        ),
        n_rows,
        max(_GRAIN // max(n_columns // 8, 1), 1),
    )
    words.sort()  # several times as fast as an argsort of the heights
    is_new, clashes = _mark_new_rows(points, words, row_mask)
    if clashes.any():
        levels = words & ~row_mask
        level_ranks = np.cumsum(np.r_[False, levels[1:] != levels[:-1]])
        unsettled = np.isin(level_ranks, level_ranks[clashes], kind="table")
        rows = words[unsettled] & row_mask
        words[unsettled] = levels[unsettled] | rows[np.lexsort((*points[rows].T, heights[rows]))]
        is_new, _ = _mark_new_rows(points, words, row_mask)
    firsts, place_of_row = np.empty(n_rows + 1, np.int64), np.empty(n_rows, np.int32)
    return firsts[: _number(words, row_mask, is_new, firsts, place_of_row)], place_of_row


def distinct_sparse_rows(points: sparse.csr_array) -> tuple[sparse.csr_array, Ints]:
    """`distinct_rows` for a CSR matrix, whose stored zeros it removes."""
    points.eliminate_zeros()
    columns = points.indices.astype(">i8")  # big-endian, so that bytes sort as the numbers do
    values = points.data.astype(">f8")
    contents = np.empty(points.shape[0], object)
    contents[:] = [
        (columns[a:b].tobytes(), values[a:b].tobytes()) for a, b in pairwise(points.indptr)
    ]
    _, firsts, place_of_row = np.unique(contents, return_index=True, return_inverse=True)
    return points[firsts], place_of_row


def groups_of_twins(sources: Ints, targets: Ints, n_rows: int) -> Ints:
    """Each row's group, where each source equals its target; numbered by their first rows."""
    links = sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(n_rows, n_rows))
    return sparse.csgraph.connected_components(links, directed=False)[1]


@lean_kernel
def _measure(
    points: Floats,
    direction: Floats,
    typical: float,
    row_mask: int,
    start: int,
    stop: int,
    heights: Floats,
    words: Ints,
) -> None:
    """Give each row a height, and an integer that sorts alike and ends in the row's number."""
    for row in range(start, stop):
        height = 0.0
        for column in range(len(direction)):
            height += points[row, column] * direction[column]
        heights[row] = height
        magnitude = np.float64(abs(height - typical)).view(np.int64)
        words[row] = (magnitude if height >= typical else -magnitude) & ~row_mask | row


def _mark_new_rows(points: Floats, words: Ints, row_mask: int) -> tuple[Mask, Mask]:
    """Which rows differ from the one before, and which of those share its level all the same."""
    is_new, clashes = np.ones(len(words), np.bool_), np.zeros(len(words), np.bool_)
    map_ranges(
        lambda start, stop: _compare(points, words, row_mask, start or 1, stop, is_new, clashes),
        len(words),
        _GRAIN,
    )
    return is_new, clashes


@lean_kernel
def _compare(
    points: Floats, words: Ints, row_mask: int, start: int, stop: int, is_new: Mask, clashes: Mask
) -> None:
    for place in range(start, stop):
        if words[place] | row_mask == words[place - 1] | row_mask:
            row, before = words[place] & row_mask, words[place - 1] & row_mask
            for column in range(points.shape[1]):
                clashes[place] |= points[row, column] != points[before, column]
            is_new[place] = clashes[place]


@lean_kernel
def _number(words: Ints, row_mask: int, is_new: Mask, firsts: Ints, place_of_row: Ints) -> int:
    count = 0
    for position in range(len(words)):
        # Always written and sometimes kept: a branch here would be unpredictable.
        row = firsts[count] = words[position] & row_mask
        count += is_new[position]
        place_of_row[row] = count - 1
    return count
