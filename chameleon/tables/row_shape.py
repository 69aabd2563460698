"""What a table's rows look like, by which other lines are told from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from chameleon.tables.cells import is_missing, is_number_like
from chameleon.tables.records import Record, fitted


@dataclass(frozen=True)
class RowShape:
    width: int
    numeric: tuple[int, ...]  # the columns that hold numbers

    @classmethod
    def of(cls, records: Sequence[Record], width: int) -> Self:
        """By the later half of the records, which is below any header."""
        rows = [cells for row in records if (cells := fitted(row.cells, width))]
        numeric = (
            column
            for column, cells in enumerate(zip(*rows[len(rows) // 2 :], strict=True))
            if 2 * sum(map(is_number_like, cells)) >= max(1, sum(not is_missing(c) for c in cells))
        )
        return cls(width, tuple(numeric))

    def has_numbers(self, cells: list[str]) -> bool:
        """Whether the cells are a row with some number in its place."""
        return bool(fitted(cells, self.width)) and any(
            is_number_like(cells[column]) for column in self.numeric
        )

    def fits(self, cells: list[str]) -> bool:
        """Whether the cells are a row with some number, and no words in the place of numbers."""
        return (
            bool(fitted(cells, self.width))
            and any(map(is_number_like, cells))
            and not self._count_words(cells)
        )

    def is_heading(self, cells: list[str]) -> bool:
        """Whether words stand in the place of the numbers, as in a row of units."""
        return (
            bool(fitted(cells, self.width))
            and not self.has_numbers(cells)
            and self._count_words(cells) > 1  # a lone word may as well be a bad value
        )

    def _count_words(self, cells: list[str]) -> int:
        return sum(not is_number_like(cells[c]) and not is_missing(cells[c]) for c in self.numeric)
