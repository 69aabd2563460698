"""How `chameleon cluster` takes a table of series, wide or long."""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from chameleon.cli import command
from chameleon.stages import SERIES_METRICS

if TYPE_CHECKING:
    import pandas as pd

    from chameleon.runtime.arrays import Floats, Ints, Mask
    from chameleon.tables import Table

_MOST_NAMED = 10


class Rows(NamedTuple):
    """What is clustered, and the text that goes beside each label in the output."""

    values: Any  # a DataFrame of named series, or an array
    names: list[str]
    texts: list[Any]
    naming: Sequence[Any]  # the texts that may name the rows
    is_filled: Mask | None = None  # which rows of the texts have values, if not all
    known: Ints | None = None  # the class of each row of the values


def add_options(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument_group("time series").add_argument
    option(
        "--band",
        type=command.count_or_share("steps"),
        metavar="B",
        help="DTW's band: steps, or a share (default: 10%%)",
    )
    option("--normalize", action="store_true", help="z-normalise each series")
    command.add_long_table_options(option)


def metric_params(arguments: argparse.Namespace) -> dict[str, Any] | None:
    params = {"band": arguments.band, "normalize": arguments.normalize or None}
    params = {name: value for name, value in params.items() if value is not None}
    if "band" in params and arguments.metric != "dtw":
        raise ValueError("--band needs --metric dtw")
    if params and arguments.metric not in SERIES_METRICS:
        raise ValueError("--normalize needs --metric series or dtw")
    return params or None


def is_named_long(arguments: argparse.Namespace) -> bool:
    """Whether an option names a column of a long table."""
    return bool(arguments.series or arguments.time or arguments.value)


def may_be_long(table: Table, arguments: argparse.Namespace) -> bool:
    """Whether the options describe a long table or, under a metric for series, it has a value."""
    from chameleon.tables.series import named_column

    if is_named_long(arguments):
        return True
    is_open = arguments.metric in SERIES_METRICS and not arguments.columns
    return is_open and named_column(table, None, "value") is not None


def long_rows(
    table: Table, arguments: argparse.Namespace, say: command.Say, known: Ints | None = None
) -> Rows | None:
    """The series of a long table, or None for a wide one. `known` is of the table's rows."""
    if not may_be_long(table, arguments):
        return None
    import pyarrow as pa

    from chameleon.cli.known import classes_of_series
    from chameleon.tables.series import (
        long_series,
        named_column,
        numbered_names,
        series_columns,
        time_column,
    )

    time, value = (
        named_column(table, getattr(arguments, role), role) for role in ("time", "value")
    )
    if value is not None and (arguments.series or "").lower() != "year":
        dated, joined = time_column(table, arguments.time)
        # Where years and months make one series only, each year is a series.
        if joined is not None and not dated.text(joined).to_pandas().is_unique:
            table, time = dated, joined
    if time is None or value is None:
        if is_named_long(arguments):
            raise ValueError("a long table needs --time COLUMN and --value COLUMN")
        return None
    if not (series := series_columns(table, arguments.series, time, value)):
        raise ValueError("every time occurs once, so this is a single series; see --series")
    frame = long_series(table, series, time, value, arguments.time_format)
    name, measure, clock = ",".join(map(table.name, series)), table.name(value), table.name(time)
    command.tell_notes(table)
    tell = say if arguments.series and arguments.time and arguments.value else command.tell_guess
    tell(f"{len(frame):,} series by {name}, of {measure} over {clock}")
    if known is not None:
        known = classes_of_series(table, known, numbered_names(table, series)[0])
    texts = [pa.array(frame.index.tolist())]
    rows = Rows(frame, [name], texts, texts, known=known)
    rows = _without_empty(rows, lambda row: repr(frame.index[row]))
    is_aligned = arguments.metric not in SERIES_METRICS
    return rows._replace(values=_shared_span(rows.values)) if is_aligned else rows


def _without_empty(rows: Rows, name_of: Callable[[int], str]) -> Rows:
    """Set aside the series that have no values, or none in some channel, and name them."""
    import numpy as np

    gaps = np.isnan(np.asarray(rows.values))
    is_empty = gaps.all(axis=1).reshape(len(gaps), -1).any(axis=1)
    if not (empty := np.flatnonzero(is_empty).tolist()):
        return rows
    names = ", ".join(map(name_of, empty[:_MOST_NAMED]))
    if len(empty) > _MOST_NAMED:
        names += f" and {len(empty) - _MOST_NAMED:,} more"
    warnings.warn(f"no values in {names}; labelled -1", stacklevel=1)
    known = None if rows.known is None else rows.known[~is_empty]
    return rows._replace(values=rows.values[~is_empty], is_filled=~is_empty, known=known)


def _shared_span(frame: pd.DataFrame) -> pd.DataFrame:
    frame = (
        frame.T.reset_index(drop=True)
        .interpolate(limit_area="inside")
        .set_axis(frame.columns)
        .dropna()
        .T
    )
    if frame.empty:
        raise ValueError("no time lies within every series; use --metric dtw")
    command.tell_guess(
        f"using {frame.columns[0]} to {frame.columns[-1]}, the span that every series covers"
    )
    return frame


def wide_rows(table: Table, used: list[int], keep: bool, known: Ints | None = None) -> Rows:
    """A series for each row."""
    values, channels = table.numbers(used, gaps=True), table.schema.channels
    steps = (
        named(values, table, used) if channels == 1 else values.reshape(len(table), -1, channels)
    )
    beside = table.beside(used)

    def name_of(row: int) -> str:
        place = f"{table.schema.place} {table.lines[row]}"
        name = table.text(beside[0])[row].as_py() if beside else ""
        return f"{name[:60]!r} ({place})" if name else place

    return _without_empty(with_rest(steps, table, used, keep)._replace(known=known), name_of)


def named(values: Floats, table: Table, used: list[int]) -> pd.DataFrame:
    """The rows, named by the first column that is not `used`, or else counted from 1."""
    import pandas as pd

    beside, counted = table.beside(used), range(1, len(table) + 1)
    names = table.text(beside[0]).to_pylist() if beside else counted
    is_naming = len(set(names)) == len(names)  # and not a class
    return pd.DataFrame(values, names if is_naming else counted)


def with_rest(values: Any, table: Table, used: list[int], keep: bool) -> Rows:
    """The values, beside the columns that are not `used` or, to `keep` those, beside all."""
    beside = table.beside([] if keep else used)
    texts = {column: table.text(column) for column in beside}
    naming = [texts[column] for column in table.beside(used)]
    return Rows(values, [*map(table.name, beside)], [*texts.values()], naming)


def step_columns(
    table: Table, arguments: argparse.Namespace, say: command.Say, reserved: Sequence[str] = ()
) -> list[int]:
    if (channels := table.schema.channels) == 1:
        return command.announce_features(table, arguments, say, reserved, series=True).used
    if arguments.columns or arguments.exclude:
        raise ValueError(
            "--columns and --exclude cannot choose among the steps of several channels"
        )
    say(f"each series has {channels} channels")
    others = table.schema.declared_text.union(*map(table.find, reserved))
    return sorted(set(range(len(table.columns))) - others)
