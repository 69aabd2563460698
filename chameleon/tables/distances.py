"""Finds a square table of distances, with or without the names of its rows."""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats
from chameleon.tables.cells import composed
from chameleon.tables.table import Table

_MOST_OTHERS = 100  # columns beside the distances
_MOST_ZEROS = 0.25  # off the diagonal; with more, the table is as likely one of links


class Square(NamedTuple):
    columns: list[int]  # in the order of the rows
    values: Floats


def square_of(table: Table, excluded: set[int]) -> Square | None:
    """A column of numbers for each row, if there are such. A lone triangle is mirrored."""
    if not len(table) <= len(table.columns) <= len(table) + len(excluded) + _MOST_OTHERS:
        return None
    columns = _named_by_rows(table) or [
        column
        for column in range(len(table.columns))
        if column not in excluded and table.is_numeric(column)
    ]
    if len(columns) == len(table) + 1 and not table.schema.names[columns[0]]:
        columns = columns[1:]  # a saved index
    if len(columns) != len(table):
        return None
    values = table.numbers(columns, gaps=True)
    values = np.where(np.isnan(values), values.T, values)
    np.fill_diagonal(values, np.nan_to_num(values.diagonal()))
    return Square(columns, values)


def are_distances(values: Floats) -> bool:
    """Symmetric, zero on the diagonal, and positive nearly everywhere else."""
    if len(values) < 3 or not (values >= 0).all():
        return False
    rounding = 1e-6 * values.max()
    zeros = (values == 0).sum() - len(values)
    return bool(
        values.diagonal().max() <= rounding
        and zeros <= _MOST_ZEROS * values.size
        and np.allclose(values, values.T, rtol=1e-3, atol=rounding)
    )


def _named_by_rows(table: Table) -> list[int]:
    places = {composed(name): column for column, name in enumerate(table.schema.names) if column}
    columns = [places.get(composed(name), 0) for name in table.text(0).to_pylist()]
    return columns if all(columns) and len(set(columns)) == len(columns) else []
