"""How a stream's rows become points and times: settled on its first window, then fixed."""

import argparse
from bisect import bisect_left
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import numpy as np

from chameleon.cli import command
from chameleon.preparation.scaling import offsets_and_units
from chameleon.runtime.arrays import Floats
from chameleon.tables import Table, TableError
from chameleon.tables.times import ISO, NUMBERS, read_times, settle_time_format
from streaming.summaries.inputs import LARGEST


@dataclass(frozen=True)
class Columns:
    """Holds only JSON values, so that a checkpoint can keep it."""

    names: list[str]
    used: list[int]
    offsets: list[float]
    units: list[float]
    time: int | None
    time_format: str

    @classmethod
    def settle(cls, first: Table, arguments: argparse.Namespace, say: command.Say) -> Self:
        """Choose from the first window, and tell the user."""
        reserved = [] if arguments.time is None else [arguments.time]
        time, *others = first.find(arguments.time) if reserved else [None]
        if others:
            raise ValueError(f"--time takes one column, not {arguments.time!r}")
        used = command.announce_features(first, arguments, say, reserved).used
        time_format = ""
        if time is not None:
            time_format = settle_time_format(first, time, arguments.time_format)
            tell = say if arguments.time_format or time_format == ISO else command.tell_guess
            tell(f"reading times from {first.name(time)} in the format {time_format!r}")
            if time_format == NUMBERS and isinstance(arguments.half_life, timedelta):
                raise ValueError(
                    f"{first.name(time)} holds numbers, so give --half-life in their unit"
                )
        # Without scaling, a bad cell waits for `read`, so that the rows above it can be kept.
        scaled_by = (first[:0] if arguments.scale == "none" else first).numbers(used)
        offsets, units = offsets_and_units(scaled_by, arguments.scale)
        return cls(_names(first), used, offsets.tolist(), units.tolist(), time, time_format)

    @property
    def passed(self) -> list[int]:
        """The columns that go to the output as they are."""
        return sorted(set(range(len(self.names))) - set(self.used))

    def check_names(self, rows: Table) -> None:
        """Refuse rows of another table."""
        if _names(rows) != self.names:
            raise TableError(
                f"the input has the columns {rows.listing(range(len(rows.columns)))}, but the "
                f"checkpoint was made from {', '.join(self.names)}"
            )

    def read(self, rows: Table) -> tuple[Floats, Floats | None]:
        """The points, which the model scales, and the times or None."""
        points = rows.numbers(self.used)
        with np.errstate(over="ignore"):
            sizes = np.maximum(np.abs(points), np.abs((points - self.offsets) / self.units))
        too_large = np.argwhere(sizes >= LARGEST)
        if len(too_large):
            row, axis = too_large[0]
            raise TableError(f"{rows.where(row, self.used[axis])}: the value is beyond {LARGEST}")
        return points, None if self.time is None else read_times(rows, self.time, self.time_format)

    def readable_part(self, rows: Table) -> Table:
        """The rows above the first that `read` refuses."""

        def fails(last: int) -> bool:
            try:
                self.read(rows[: last + 1])
            except TableError:
                return True
            return False

        return rows[: bisect_left(range(len(rows)), True, key=fails)]


def _names(rows: Table) -> list[str]:
    return [rows.name(column) for column in range(len(rows.columns))]
