"""Square cells, which say what "the same place" is. A cell is one integer, so NumPy can sort it."""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints

_STRIDE = 1 << 31
_BOX = np.array([east * _STRIDE + north for east in (-1, 0, 1) for north in (-1, 0, 1)])
SIDES = [1, 3, 5, 7]  # the neighbours in a box that share an edge with its middle


def cells_of(xy: Floats, size: float) -> Ints:
    """The cell of each position."""
    east, north = np.floor(xy / size).astype(np.int64).T
    return east * _STRIDE + north


def corners_of(cells: Ints) -> Ints:
    """The south-west corner of each cell, counted in cells."""
    east = (cells + _STRIDE // 2) // _STRIDE
    return np.column_stack([east, cells - east * _STRIDE])


def neighbours_among(cells: Ints) -> Ints:
    """A row for each sorted cell: where it and its eight neighbours are in `cells`, or -1."""
    boxes = cells[:, None] + _BOX
    found = np.searchsorted(cells, boxes).clip(max=len(cells) - 1)
    return np.where(cells[found] == boxes, found, -1)
