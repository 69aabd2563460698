"""Builds a table from the typed cells of a workbook's sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from chameleon.tables import arrow, eurostat
from chameleon.tables.cells import is_number_like, is_number_list
from chameleon.tables.layout import TextOptions, decimal_mark, find_heading, opening
from chameleon.tables.records import COMMENT, Record
from chameleon.tables.row_shape import RowShape
from chameleon.tables.table import Schema, Table

_MAY_GROUP_DIGITS = re.compile(r",|\.\d{3}(?!\d)")

Place = tuple[int, int]  # a row and a column, from 0


@dataclass(frozen=True)
class Sheet:
    """Rows of equal length, with "" for an empty cell, and the corners of the merged ranges."""

    rows: Sequence[Sequence[object]]
    merged: list[tuple[Place, Place]]

    def has_numbers(self) -> bool:
        cells = (_spelled(cell, ".") for row in self.rows for cell in row)
        return any(is_number_like(cell) or is_number_list(cell) for cell in cells)

    def table(self, options: TextOptions, notes: tuple[str, ...]) -> Table:
        """Only numbers that were stored as text leave the decimal mark in doubt."""
        texts = [cell.strip() for row in self.rows for cell in row if isinstance(cell, str)]
        texts = list(filter(is_number_like, texts))
        decimal = (options.decimal or decimal_mark(texts)) if texts else "."
        is_stated = bool(options.decimal) or not any(map(_MAY_GROUP_DIGITS.search, texts))

        rows = [[_spelled(cell, decimal) for cell in row] for row in self.rows]
        self._fill_down(rows)
        left = min(_indent(row) for row in rows)
        records = [
            Record(line, row[left:])
            for line, row in enumerate(rows, 1)
            if line > options.skip_lines and any(row)
        ]
        if options.header is not False:
            records, remarks = eurostat.plain_records(records)
            options, notes = replace(options, header=True) if remarks else options, notes + remarks
        heading = find_heading(opening(records), options)
        shape = RowShape.of(heading.data, len(heading.names))
        data = {
            line: cells
            for line, cells in records
            if line >= heading.data[0].line and not _is_comment(cells, shape)
        }
        self._fill_across(data, left, shape)

        columns = list(zip(*data.values(), strict=True))
        while len(columns) > len(heading.names) and not any(columns[-1]):
            columns.pop()
        names = [" ".join(name.splitlines()) for name in heading.names]
        names += [""] * (len(columns) - len(names))
        notes += heading.notes
        schema = Schema(tuple(names), decimal, notes=notes, is_decimal_stated=is_stated)
        return Table(schema, [*map(arrow.text_column, columns)], np.array(list(data), np.int64))

    def _fill_down(self, rows: list[list[str]]) -> None:
        for (top, left), (bottom, _) in self.merged:
            for row in rows[top + 1 : bottom + 1] if left < len(rows[0]) else ():
                row[left] = rows[top][left]

    def _fill_across(self, data: dict[int, list[str]], margin: int, shape: RowShape) -> None:
        """Only in the data, since a title would pass for a header; and no words among numbers."""
        numeric, last_line = set(shape.numeric), max(data, default=0)
        for (top, left), (bottom, right) in self.merged:
            for line in range(top + 1, min(bottom + 1, last_line) + 1):
                cells, first = data.get(line, []), left - margin
                for column in range(first + 1, min(right - margin + 1, len(cells))):
                    if first >= 0 and (column not in numeric or is_number_like(cells[first])):
                        cells[column] = cells[first]


def _is_comment(cells: list[str], shape: RowShape) -> bool:
    """A lone remark, in a column where it cannot be a row's name."""
    return 0 in shape.numeric and bool(COMMENT.match(cells[0])) and not any(cells[1:])


def _indent(row: list[str]) -> int:
    return next((column for column, cell in enumerate(row) if cell), len(row))


def _spelled(cell: object, decimal: str) -> str:
    """Numbers take the table's mark and no other, so they read back exactly. Dates are ISO."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return str(cell).upper() if isinstance(cell, bool) else str(cell).strip()
