"""Loads trace files into DuckDB's table `raw`. A cell that cannot be read becomes NULL.

Only column positions are ever written into SQL; paths and formats are bound as parameters.
"""

import glob
import os
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from chameleon.tables import Table, read_chunks
from chameleon.tables.layout import Layout
from streaming.trajectories.reading.columns import (
    SPEED_UNITS,
    Spelling,
    find_columns,
    find_speed_unit,
)
from streaming.trajectories.reading.files import blamed_on, group_alike
from streaming.trajectories.reading.times import (
    UNITS,
    find_trace_time_format,
    lacks_year,
    place_years,
    time_in_sql,
)

_SAMPLE_ROWS, _SAMPLE_FILES = 20_000, 20
_CSV = """read_csv($files, columns = $types, delim = $separator, skip = $skip, quote = '"',
    escape = '"', header = false, auto_detect = false, null_padding = true, strict_mode = false,
    hive_partitioning = false, filename = true, buffer_size = 2097152, parallel = $parallel)"""


class Loader:
    """Fills `raw`, and keeps `notes` on the decisions that the user should hear of."""

    def __init__(self, db: DuckDBPyConnection, spelling: Spelling, files: list[Path]) -> None:
        self._db, self._spelling, self._files = db, spelling, files
        self._folder = os.path.commonpath([file.absolute().parent for file in files])
        self._lacks_years = False
        self.notes: list[str] = []

    def load(self) -> None:
        """`unread` is the first cell of a row's time and position that could not be read."""
        self._db.execute(
            "CREATE TABLE raw (name VARCHAR, time DOUBLE, lon DOUBLE, lat DOUBLE, speed FLOAT, "
            "yearless BOOLEAN, unread VARCHAR, ragged BOOLEAN)"
        )
        for group, layout in group_alike(self._files, self._spelling.text):
            if layout:
                with blamed_on(group[0]):
                    self._load_text(group, layout)
            else:
                for file in group:
                    with blamed_on(file):
                        self._load_table(file)
        if self._lacks_years:
            self._note(place_years(self._db, self._spelling.year))

    def _load_text(self, files: list[Path], layout: Layout) -> None:
        width = len(layout.schema.names)
        source: dict[str, Any] = {
            "files": [glob.escape(str(file.absolute())) for file in files],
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
        for chunk in read_chunks(file.absolute(), self._spelling.text):
            select, values = selection = selection or self._selection(chunk[:_SAMPLE_ROWS])
            cells = {f"c{column}": chunk.text(column) for column in range(len(chunk.columns))}
            self._db.register("chunk", pa.table(cells))
            self._db.execute(
                f"INSERT INTO raw SELECT {select}, false FROM chunk, (SELECT $file AS filename)",
                values | {"file": str(file.absolute())},
            )

    def _selection(self, sample: Table) -> tuple[str, dict[str, Any]]:
        """SQL for the columns of `raw` up to `unread`, and the values that it binds."""
        columns = find_columns(sample, self._spelling.columns)
        self._note("columns: " + ", ".join(f"{r}={sample.name(c)}" for r, c in columns.items()))
        cells = {role: f"c{column}" for role, column in columns.items()}
        if "date" in columns:
            cells["time"] = f"(trim({cells['date']}) || ' ' || trim({cells['time']}))"
            sample = _with_date_in_time(sample, columns["date"], columns["time"])

        time_format = self._spelling.time_format or find_trace_time_format(sample, columns)
        time, values = time_in_sql(cells["time"], _number(cells["time"]), time_format)
        self._lacks_years |= lacks_year(time_format)
        if time_format in UNITS:
            self._note(f"times are read as {UNITS[time_format]} since 1970")
        if "vehicle" not in columns:
            cells["vehicle"] = "ltrim(substr(filename, length($folder) + 1), '/\\')"
            values["folder"] = self._folder
            self._note("no vehicle column was found, so each file counts as one vehicle")
        speed = "NULL"
        if "speed" in columns:
            if unit := self._spelling.speed_unit or find_speed_unit(sample, columns):
                speed = f"TRY_CAST({_number(cells['speed'])} * {SPEED_UNITS[unit]} AS FLOAT)"
                self._note(f"speeds are read as {unit}")
            else:
                self._note("speeds are derived from positions; pass --speed-unit to use the column")
        read = {"time": time, "lon": _number(cells["lon"]), "lat": _number(cells["lat"])}
        named = ", ".join(f"{value} AS {role}" for role, value in read.items())
        unread = " ".join(f"WHEN {role} IS NULL THEN trim({cells[role]})" for role in read)
        select = f"{cells['vehicle']}, {named}, {speed}, {lacks_year(time_format)}"
        return f"{select}, CASE {unread} END", values

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


def _number(cell: str) -> str:
    """No position or speed has thousands, so a comma can only be a decimal mark."""
    plain = f"replace(replace({cell}, ',', '.'), '\u2212', '-')"
    return f"coalesce(TRY_CAST({cell} AS DOUBLE), TRY_CAST({plain} AS DOUBLE))"


def _with_date_in_time(sample: Table, date: int, time: int) -> Table:
    columns = list(sample.columns)
    columns[time] = pc.binary_join_element_wise(sample.text(date), sample.text(time), " ")
    return Table(sample.schema, columns, sample.lines)
