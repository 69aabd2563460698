"""Reads a column of times. Its format is settled once, so day and month never change places."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from chameleon.runtime.arrays import Floats
from chameleon.tables.cells import SERIAL_DATES, is_missing
from chameleon.tables.table import Table, TableError

Times = NDArray[np.datetime64]

NUMBERS, ISO, EXCEL = "number", "iso", "excel"
_EXCEL_EPOCH, _DAY_MS, _LAST_SERIAL = np.datetime64("1899-12-30", "us"), 86_400_000, 2_958_465
_PACKED_DATES = {
    "%Y%m": r"(19|20)\d\d(0[1-9]|1[0-2])",
    "%Y%m%d": r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d",
    "%Y%m%d%H%M": r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d",
    "%Y%m%d%H%M%S": r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d([0-5]\d){2}",
}

_DATES = (
    *(
        mark.join(f"%{part}" for part in order)
        for order in ("dmY", "mdY", "dmy", "mdy", "ymd")
        for mark in "/.-"
    ),
    *("%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d", "%d-%b-%Y", "%d-%b-%y", "%d/%b/%Y", "%a, %d %b %Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
    *("%b %Y", "%B %Y", "%b-%Y", "%m/%Y"),
)
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_STAMPS = ("%Y%m%d_%H%M%S", "%Y%m%d-%H%M%S")  # as in the names of files
_ZONES = ("", "%z", " %z", " UTC", " GMT")
_DIGITS = {"Y": 4, "m": 2, "d": 2, "H": 2, "M": 2, "S": 2}


def settle_time_format(table: Table, column: int, given: str | None) -> str:
    """The format `given` or else found. Numbers that may stand for dates need a given one."""
    found = given or find_time_format(table, column)
    if not given and found == NUMBERS and (other := _date_format_of_numbers(table, column)):
        raise TableError(
            f"{table.where(0, column)}: {table.text(column)[0].as_py()!r} may be a "
            f"{'spreadsheet ' * (other == EXCEL)}date or a plain number; "
            f"pass --time-format {other} or --time-format {NUMBERS}"
        )
    return found


def _date_format_of_numbers(table: Table, column: int) -> str | None:
    values = table.present_numbers(column)
    if values is not None and SERIAL_DATES[0] <= values.min() and values.max() < SERIAL_DATES[1]:
        return EXCEL
    text = table.text(column).unique()
    for pattern, digits in _PACKED_DATES.items():
        if pc.all(pc.match_substring_regex(text, f"^{digits}$")).as_py():
            return pattern
    return None


def find_time_format(table: Table, column: int) -> str:
    """`NUMBERS`, `ISO` or the one `strptime` pattern that reads the column."""
    if table.is_numeric(column):
        return NUMBERS
    first = table.text(column)[0].as_py()
    if not np.isnat(_datetimes(table[:1], column, ISO)[0]):
        return ISO
    if not (patterns := list(_patterns(first))):
        raise _unreadable(table, 0, column, "a number or a date in a known spelling")
    if len(patterns) == 1:
        return patterns[0]
    unread = {pattern: np.isnat(_datetimes(table, column, pattern)).sum() for pattern in patterns}
    best = [pattern for pattern, count in unread.items() if count == min(unread.values())]
    # The month May fits both %b and %B, which is no doubt about the date.
    if len({pattern.replace("%B", "%b") for pattern in best}) > 1:
        choices = " or ".join(f"--time-format '{pattern}'" for pattern in best)
        raise TableError(
            f"{table.where(0, column)}: the order of day and month in {first!r} is unclear; "
            f"pass {choices}"
        )
    return best[0]


def read_times(table: Table, column: int, time_format: str) -> NDArray[Any]:
    """The column as float64 under `NUMBERS`, and otherwise as datetime64 in UTC."""
    if time_format == NUMBERS:
        return table.numbers([column])[:, 0]
    times = _datetimes(table, column, time_format)
    if np.isnat(times).any():
        row = int(np.isnat(times).argmax())
        raise _unreadable(table, row, column, f"a time in the format {time_format!r}")
    return times


def _patterns(cell: str) -> Iterator[str]:
    endings = ["".join(parts) for parts in product((" ", ", "), _CLOCKS, _ZONES)]
    dated = map("".join, product(_DATES, endings if ":" in cell else [""]))
    for pattern in (*dated, *_STAMPS):
        with suppress(ValueError):
            datetime.strptime(cell, pattern)
            yield pattern


def _datetimes(table: Table, column: int, time_format: str) -> Times:
    """The column in UTC, with NaT for each cell that does not fit."""
    if pa.types.is_timestamp(table.columns[column].type):
        return table.columns[column].to_numpy().astype("datetime64[us]")
    if time_format == EXCEL:
        return excel_times(table.numbers([column])[:, 0])
    return parse_times(table.text(column), time_format)


def excel_times(days: Floats) -> Times:
    """To the millisecond, as a fraction of a day is seldom exact."""
    elapsed = np.where((days >= 0) & (days <= _LAST_SERIAL), days, np.nan) * _DAY_MS
    return _EXCEL_EPOCH + elapsed.round().astype("timedelta64[ms]")


def parse_times(text: pa.ChunkedArray, time_format: str) -> Times:
    """Text in `ISO` or in a `strptime` pattern as UTC, with NaT for each cell that does not fit."""
    times = _quickly_parsed(text, time_format)
    # May fits both spellings of a month, so the first rows cannot always tell which a file has.
    spellings = (time_format, time_format.replace("%b", "%B"), time_format.replace("%B", "%b"))
    for pattern in dict.fromkeys(spellings):
        if (unread := np.isnat(times)).any():
            times[unread] = _parsed_by_pandas(text.filter(unread), pattern)
    return times


def _quickly_parsed(text: pa.ChunkedArray, time_format: str) -> Times:
    """Arrow is several times faster than pandas, but reads only strict ISO 8601."""
    if sorted(re.findall("%(.)", time_format)) == sorted(_DIGITS):  # can be rearranged as ISO
        groups = re.escape(time_format)
        for field, digits in _DIGITS.items():
            groups = groups.replace(f"%{field}", rf"(?P<{field}>\d{{{digits}}})")
        found = pc.extract_regex(text, f"^{groups}$")
        parts = [pc.struct_field(found, field) for field in _DIGITS]
        date = pc.binary_join_element_wise(*parts[:3], "-")
        clock = pc.binary_join_element_wise(*parts[3:], ":")
        text, time_format = pc.binary_join_element_wise(date, clock, "T"), ISO
    if time_format == ISO:
        # Arrow is slow to refuse a column, so the first cell says whether zones are given.
        for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid):
                text[:1].cast(kind)
                return text.cast(kind).to_numpy().copy()
    return np.full(len(text), "NaT", "datetime64[us]")


def _parsed_by_pandas(text: pa.ChunkedArray, time_format: str) -> Times:
    cells = pc.utf8_trim_whitespace(text).to_pandas()
    cells = cells.mask(cells.isin(["now", "today"]))  # pandas would read the clock
    pattern = "ISO8601" if time_format == ISO else time_format
    try:
        times = pd.to_datetime(cells, format=pattern, utc=True, errors="coerce")
    except re.error as error:
        raise TableError(f"the time format {pattern!r} repeats a field") from error
    return times.to_numpy("datetime64[us]")


def _unreadable(table: Table, row: int, column: int, wanted: str) -> TableError:
    cell = table.text(column)[row].as_py()
    fault = (
        f"missing time {cell!r}; fill it in or delete the row"
        if is_missing(cell)
        else f"{cell[:40]!r} is not {wanted}; correct it, or pass --time-format"
    )
    return TableError(f"{table.where(row, column)}: {fault}")
