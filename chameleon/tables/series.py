"""Reads long tables, with a row for each series and time, as Eurostat gives them."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd

from chameleon.runtime.arrays import Floats, Ints
from chameleon.tables import time_names
from chameleon.tables.cells import folded, plain_name
from chameleon.tables.table import Table, TableError
from chameleon.tables.times import read_times, settle_time_format

MOST_CELLS = 200_000_000
_USUAL_NAMES = {"time": time_names.OF_SERIES, "value": ("value", "obsvalue", "values")}
_MONTHS_AND_QUARTERS = {
    r"(?P<year>\d{4})[- ]?M?(?P<part>0[1-9]|1[0-2]|(?<=M)[1-9])": "M",
    r"(?P<year>\d{4})[- ]?Q(?P<part>[1-4])": "Q",
    r"Q(?P<part>[1-4])[-/ ]?(?P<year>\d{4})": "Q",
}


def named_column(table: Table, given: str | None, role: str) -> int | None:
    """The column that the user named, or else the one with a usual name for "time" or "value"."""
    if given is not None:
        if len(found := table.find(given)) != 1:
            raise TableError(f"--{role} needs one column, and {given!r} is {len(found)}")
        return found[0]
    names = [plain_name(name) for name in table.schema.names]
    return next((names.index(name) for name in _USUAL_NAMES[role] if name in names), None)


def series_column(table: Table, given: str | None, time: int, value: int) -> int | None:
    """The column that tells the series apart; None if there is only one series."""
    if given is not None:
        return named_column(table, given, "series")
    times = table.text(time).to_pandas()
    if times.is_unique:
        return None
    others = (column for column in range(len(table.columns)) if column not in (time, value))
    keys = [
        c for c in others if pd.MultiIndex.from_arrays([times, table.text(c).to_pandas()]).is_unique
    ]
    # A row number or another measurement tells rows apart too, but with far more values.
    counts = {column: len(table.text(column).unique()) for column in keys}
    if not keys or (fewest := min(counts.values())) == len(table):
        raise TableError(
            f"{table.where(int(times.duplicated().argmax()), time)}: this time occurs again, and "
            "no one column tells the series apart; keep one row for each series and time"
        )
    return next(column for column in keys if counts[column] == fewest)


def long_series(
    table: Table, series: int | None, time: int, value: int, time_format: str | None = None
) -> pd.DataFrame:
    """A row for each series, in order of appearance, and a column for each time; NaN in gaps."""
    if series is None:
        rows, row_names = np.zeros(len(table), np.int64), pd.Index([table.name(value)])
    else:
        rows, row_names = _numbered_names(table, series)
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


def _numbered_names(table: Table, column: int) -> tuple[Ints, pd.Index]:
    """Each row's series, and their names. An accent may be encoded in either of its two ways."""
    rows, spellings = pd.factorize(table.text(column).to_pandas())
    composed = pd.Index([normalize("NFC", name) for name in spellings.tolist()])
    return pd.factorize(composed)[0][rows], spellings[~composed.duplicated()]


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
