"""Square cells, which say what "the same place" is. A cell is one integer, so NumPy can sort it."""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints

_STRIDE = 1 << 31
_BOX = np.array([east * _STRIDE + north for east in (-1, 0, 1) for north in (-1, 0, 1)])


def cells_of(xy: Floats, size: float) -> Ints:
    """The cell of each position."""
    east, north = np.floor(xy / size).astype(np.int64).T
    return east * _STRIDE + north


def corners_of(cells: Ints) -> Ints:
    """The south-west corner of each cell, counted in cells."""
    east = (cells + _STRIDE // 2) // _STRIDE
    return np.column_stack([east, cells - east * _STRIDE])


def boxes_around(cells: Ints) -> Ints:
    """A row for each cell: itself and its eight neighbours."""
    return cells[:, None] + _BOX
