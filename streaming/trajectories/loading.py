"""Loads trace files into DuckDB's table `raw`. A cell that cannot be read becomes NULL.

Only column positions are ever written into SQL; paths and formats are bound as parameters.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, InvalidInputException

from chameleon.tables import Table, TableError, read_chunks
from chameleon.tables.layout import Layout
from chameleon.tables.times import ISO, NUMBERS
from streaming.trajectories.columns import (
    SPEED_UNITS,
    Spelling,
    find_columns,
    find_speed_unit,
    find_trace_time_format,
)
from streaming.trajectories.sources import group_alike, plain_layout

_LEAP_YEAR = 2000  # stands in for an unknown year, so that 29 February is a date
_SAMPLE_ROWS, _SAMPLE_FILES = 20_000, 20
_CSV = """read_csv($files, columns = $types, delim = $separator, skip = $skip, quote = '"',
    escape = '"', header = false, auto_detect = false, null_padding = true, strict_mode = false,
    hive_partitioning = false, filename = true, buffer_size = 2097152, parallel = $parallel)"""


class Loader:
    """Fills `raw`, and keeps `notes` on the decisions that the user should hear of."""

    def __init__(self, db: DuckDBPyConnection, spelling: Spelling) -> None:
        self._db, self._spelling = db, spelling
        self.notes: list[str] = []
        db.execute(
            "CREATE TABLE raw (name VARCHAR, time DOUBLE, lon DOUBLE, lat DOUBLE, speed FLOAT, "
            "ragged BOOLEAN)"
        )

    def load(self, files: list[Path]) -> None:
        for group in group_alike(files):
            # The largest file says most about the layout.
            group.sort(key=lambda file: -file.stat().st_size)
            with _blamed_on(group[0]):
                if layout := plain_layout(group[0]):
                    self._load_text(group, layout)
                else:
                    for file in group:
                        self._load_table(file)

    def _load_text(self, files: list[Path], layout: Layout) -> None:
        width = len(layout.schema.names)
        source: dict[str, Any] = {
            "files": [str(file.absolute()) for file in files],
            "types": {f"c{column}": "VARCHAR" for column in range(width + 1)},
            "separator": layout.separator,
            "skip": layout.first_data_line - 1,
            "parallel": False,  # within a file; padding and quoted line breaks rule it out
        }
        rows = self._db.sql(
            f"SELECT trim(coalesce(COLUMNS('^c\\d'), '')) FROM {_CSV} LIMIT {_SAMPLE_ROWS}",
            params=source | {"files": source["files"][:_SAMPLE_FILES]},
        ).to_arrow_table()
        sample = Table(
            layout.schema, rows.columns[:width], source["skip"] + 1 + np.arange(len(rows))
        )
        select, values = self._selection(sample)
        self._db.execute(
            f"INSERT INTO raw SELECT {select}, c{width} IS NOT NULL FROM {_CSV}", source | values
        )

    def _load_table(self, file: Path) -> None:
        selection = None
        for chunk in read_chunks(file):
            select, values = selection = selection or self._selection(chunk[:_SAMPLE_ROWS])
            cells = {f"c{column}": chunk.text(column) for column in range(len(chunk.columns))}
            self._db.register("chunk", pa.table(cells))
            self._db.execute(
                f"INSERT INTO raw SELECT {select}, false FROM chunk, (SELECT $file AS filename)",
                values | {"file": str(file.absolute())},
            )

    def _selection(self, sample: Table) -> tuple[str, dict[str, Any]]:
        """SQL for the name, time, lon, lat and speed, and the values that it binds."""
        columns = find_columns(sample, self._spelling.columns)
        self._note("columns: " + ", ".join(f"{r}={sample.name(c)}" for r, c in columns.items()))

        def number(role: str) -> str:
            cell = f"c{columns[role]}"
            cell = f"replace({cell}, ',', '.')" if sample.schema.decimal == "," else cell
            return f"TRY_CAST({cell} AS DOUBLE)"

        if "vehicle" in columns:
            name = f"c{columns['vehicle']}"
        else:
            name = "filename"
            self._note("no vehicle column was found, so each file counts as one vehicle")
        time, values = self._time(sample, columns, number("time"))
        speed = "NULL"
        if "speed" in columns:
            if unit := self._spelling.speed_unit or find_speed_unit(sample, columns):
                speed = f"TRY_CAST({number('speed')} * {SPEED_UNITS[unit]} AS FLOAT)"
                self._note(f"speeds are read as {unit}")
            else:
                self._note("speeds are derived from positions; pass --speed-unit to use the column")
        return f"{name}, {time}, {number('lon')}, {number('lat')}, {speed}", values

    def _time(
        self, sample: Table, columns: dict[str, int], as_number: str
    ) -> tuple[str, dict[str, Any]]:
        pattern = self._spelling.time_format or find_trace_time_format(sample, columns)
        cell = f"c{columns['time']}"
        if pattern == NUMBERS:
            self._note("times are read as seconds since 1970")
            return as_number, {}
        if pattern == ISO:
            # Minding zones is slow, so it is skipped for the usual spelling that has none.
            return (
                f"""CASE WHEN strlen({cell}) = 19 AND {cell} LIKE '%:__:__'
                THEN epoch(TRY_CAST({cell} AS TIMESTAMP))
                ELSE epoch(TRY_CAST({cell} AS TIMESTAMPTZ)) END""",
                {},
            )
        year = ""
        if not re.search("%[Yy]", pattern):
            year, pattern = f"{self._spelling.year or _LEAP_YEAR} ", f"%Y {pattern}"
            self._note(f"times have no year, and are all placed in {year}(--year sets it)")
        time = f"epoch(try_strptime($year || trim({cell}), $pattern))"
        return time, {"year": year, "pattern": pattern}

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


@contextmanager
def _blamed_on(file: Path) -> Iterator[None]:
    try:
        yield
    except (TableError, InvalidInputException) as error:
        if "there are no rows of data" not in str(error):  # a header alone is an empty file
            raise TableError(f"{file}: {str(error).partition('Possible ')[0].strip()}") from error
