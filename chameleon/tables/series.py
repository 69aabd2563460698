"""Reads series from long tables, with a row for each series and time, and from wide ones."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from chameleon.runtime.arrays import Floats, Ints
from chameleon.tables import time_names
from chameleon.tables.cells import composed, folded, plain_name
from chameleon.tables.split_times import joined_time
from chameleon.tables.table import Table, TableError
from chameleon.tables.times import read_times, settle_time_format

MOST_CELLS = 200_000_000
_USUAL_NAMES = {"time": time_names.OF_SERIES, "value": ("value", "obsvalue", "values")}
_MONTHS_AND_QUARTERS = {
    r"(?P<year>\d{4})[- ]?M?(?P<part>0[1-9]|1[0-2]|(?<=M)[1-9])": "M",
    r"(?P<year>\d{4})[- ]?Q(?P<part>[1-4])": "Q",
    r"Q(?P<part>[1-4])[-/ ]?(?P<year>\d{4})": "Q",
}
_REMARKS = re.compile(r"flag|footnote|status|comment")


def named_column(table: Table, given: str | None, role: str) -> int | None:
    """The column that the user named, or else the one with a usual name for "time" or "value"."""
    if given is not None:
        if len(found := table.find(given)) != 1:
            raise TableError(f"--{role} needs one column, and {given!r} is {len(found)}")
        return found[0]
    names = [plain_name(name) for name in table.schema.names]
    return next((names.index(name) for name in _USUAL_NAMES[role] if name in names), None)


def time_column(table: Table, given: str | None) -> tuple[Table, int | None]:
    """As `named_column`, but a year and its month or quarter are joined, in a new table."""
    time = named_column(table, given, "time")
    is_part = time is None or plain_name(table.name(time)) in ("year", "month", "period")
    if is_part and given is None and (joined := joined_time(table)):
        return joined
    return table, time


def series_columns(table: Table, given: str | None, time: int, value: int) -> list[int]:
    """The columns that tell the series apart; none if there is only one series."""
    if given is not None:
        names = [given] if folded(given) in map(folded, table.schema.names) else given.split(",")
        return [column for name in names for column in table.find(name.strip())]
    others = [column for column in range(len(table.columns)) if column not in (time, value)]
    codes = pd.DataFrame({c: pd.factorize(table.text(c).to_pandas())[0] for c in [time, *others]})

    def repeats(keys: list[int]) -> pd.Series:
        return codes.duplicated([time, *keys])

    if not repeats([]).any():
        return []
    # A row number or another measurement tells rows apart too, but with far more values.
    counts = codes.max() + 1
    keys = [
        c
        for c in others
        if counts[c] < len(table) and not _REMARKS.search(plain_name(table.name(c)))
    ]
    if alone := [column for column in keys if not repeats([column]).any()]:
        return [min(alone, key=counts.get)]
    keys = [
        c for c in keys if not table.is_numeric(c) or 2 * counts[c] * counts[time] <= len(table)
    ]
    if (repeated := repeats(keys)).any():
        raise TableError(
            f"{table.where(int(repeated.argmax()), time)}: this time occurs again, and "
            "no columns tell the series apart; keep one row for each series and time"
        )
    for column in keys[::-1]:
        if not repeats(fewer := [key for key in keys if key != column]).any():
            keys = fewer
    return keys


def wide_frame(table: Table, time_format: str | None = None) -> pd.DataFrame | None:
    """As `long_series`, of a table whose columns are named by times; otherwise None."""
    matches = enumerate(map(time_names.AS_NAME.fullmatch, table.schema.names))
    spelled = {column: found[1] for column, found in matches if found}
    if len(spelled) < 3 or 2 * len(spelled) < len(table.columns):
        return None
    header = Table(
        replace(
            table.schema,
            names=("time",),
            declared_text=frozenset(),
            place="header's column",
            decimal=".",
        ),
        [pa.chunked_array([list(spelled.values())])],
        np.array(list(spelled)) + 1,
    )
    keys = [c for c in range(len(table.columns)) if c not in spelled and table.schema.names[c]]
    keys = keys or [c for c in range(len(table.columns)) if c not in spelled]
    unique = [key for key in keys if len(table.text(key).unique()) == len(table)]
    names = (
        _keys(table, unique[:1] or keys) if keys else [str(row + 1) for row in range(len(table))]
    )
    values = table.numbers(list(spelled), gaps=True)
    return pd.DataFrame(values, pd.Index(names), time_index(header, 0, time_format))


def long_series(
    table: Table, series: int | Sequence[int], time: int, value: int, time_format: str | None = None
) -> pd.DataFrame:
    """A row for each series, in order of appearance, and a column for each time; NaN in gaps.

    Several `series` columns give names such as `Greece,F`.
    """
    if not (keys := [series] if isinstance(series, int) else series):
        rows, row_names = np.zeros(len(table), np.int64), pd.Index([table.name(value)])
    else:
        rows, row_names = numbered_names(table, keys)
    # Every series repeats the times, so each spelling is read once.
    spellings = pd.factorize(table.text(time).to_pandas())[0]
    firsts = table.taken(np.flatnonzero(~pd.Index(spellings).duplicated()))
    steps, times = pd.factorize(time_index(firsts, time, time_format), sort=True)
    steps = steps[spellings]
    if len(row_names) * len(times) > MOST_CELLS:
        raise TableError(
            f"{len(row_names):,} series at {len(times):,} times are over {MOST_CELLS:,} cells"
        )
    if (repeated := pd.Index(rows * len(times) + steps).duplicated()).any():
        row = int(repeated.argmax())
        raise TableError(f"{table.where(row, time)}: a second value for {row_names[rows[row]]!r}")
    values = np.full((len(row_names), len(times)), np.nan)
    values[rows, steps] = table.numbers([value], gaps=True)[:, 0]
    _refuse_two_spellings(table, rows, row_names, values)
    return pd.DataFrame(values, row_names, times)


def _keys(table: Table, columns: Sequence[int]) -> pd.Series:
    first, *rest = (table.text(column).to_pandas() for column in columns)
    return first.str.cat(rest, sep=",") if rest else first


def numbered_names(table: Table, columns: Sequence[int]) -> tuple[Ints, pd.Index]:
    """Each row's series, and their names. An accent may be encoded in either of its two ways."""
    rows, spellings = pd.factorize(_keys(table, columns))
    names = pd.Index([composed(name) for name in spellings.tolist()])
    return pd.factorize(names)[0][rows], spellings[~names.duplicated()]


def _refuse_two_spellings(table: Table, rows: Ints, names: pd.Index, values: Floats) -> None:
    """Names that differ only in case or the like, and never share a time, may be one series."""
    first_spelling: dict[str, int] = {}
    for number, name in enumerate(names):
        first = first_spelling.setdefault(folded(name).strip(" ."), number)
        if first != number and np.isnan(values[first] + values[number]).all():
            raise TableError(
                f"{table.schema.place} {table.lines[(rows == number).argmax()]}: {name!r} may be "
                f"the same series as {names[first]!r}; spell them alike, or more differently"
            )


def time_index(table: Table, column: int, time_format: str | None = None) -> pd.Index:
    """Months such as 1998M04, quarters such as 2001Q1, dates or numbers."""
    text = table.text(column).to_pandas()
    may_be_spans = not (time_format or table.is_numeric(column))
    for pattern, unit in _MONTHS_AND_QUARTERS.items():
        if not (may_be_spans and re.fullmatch(pattern, text.iloc[0], re.IGNORECASE)):
            continue
        parts = text.astype(object).str.upper().str.extract(f"^{pattern}$")
        if (unread := parts["year"].isna()).any():
            row = int(unread.argmax())
            raise TableError(
                f"{table.where(row, column)}: {text.iloc[row]!r} is not like {text.iloc[0]!r}"
            )
        years, within = parts[["year", "part"]].to_numpy(int).T
        return pd.PeriodIndex.from_ordinals(
            (years - 1970) * (12 if unit == "M" else 4) + within - 1, freq=unit
        )
    times = read_times(table, column, settle_time_format(table, column, time_format))
    is_whole = times.dtype.kind == "f" and (times % 1 == 0).all() and abs(times).max() < 2**53
    return pd.Index(times.astype(np.int64) if is_whole else times)
