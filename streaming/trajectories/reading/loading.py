"""Loads trace files into DuckDB's table `raw`. A cell that cannot be read becomes NULL."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from chameleon.tables import Table
from chameleon.tables.table import Schema
from streaming.trajectories.overlap import overlapped_for_each
from streaming.trajectories.reading import times
from streaming.trajectories.reading.columns import (
    SPEED_UNITS,
    Spelling,
    find_columns,
    find_speed_unit,
    numbers_in,
)
from streaming.trajectories.reading.files import BatchReader, blamed_on

# AIS writes 360 or 511 for "unknown", and phones write -1.
_COURSE = "CASE WHEN course >= 0 AND TRY_CAST(course AS FLOAT) < 360 THEN course END"


class _Reading(NamedTuple):
    """How to read rows of one kind, as settled on the first of them."""

    schema: Schema  # held, so that no other can take its identity
    columns: dict[str, int]
    time_format: str
    speed_unit: str | None


class Loader:
    """Fills `raw`, and keeps `notes` on the decisions that the user should hear of."""

    def __init__(self, db: DuckDBPyConnection, spelling: Spelling, files: list[Path]) -> None:
        self._db, self._spelling = db, spelling
        self.reader = BatchReader(spelling.text, files)
        self.notes: list[str] = []

    def load(self) -> None:
        """`unread` is the first cell of a row's time and position that could not be read."""
        self._db.execute(
            "CREATE TABLE raw (name VARCHAR, time DOUBLE, lon DOUBLE, lat DOUBLE, speed FLOAT, "
            "course FLOAT, yearless BOOLEAN, unread VARCHAR)"
        )
        self._db.begin()  # or each small insert would be copied again when it commits
        readings: dict[int, _Reading] = {}  # by identity: unnamed columns make unlike files equal

        def store(batch: list[tuple[Path, Table]]) -> None:
            files, chunks = zip(*batch, strict=True)
            rows = Table.joined(chunks)
            with blamed_on(files[0]):
                if id(rows.schema) not in readings:
                    readings[id(rows.schema)] = self._settle(rows)
                self._insert(rows, batch, readings[id(rows.schema)])

        overlapped_for_each(store, self.reader.batches())
        self._db.commit()
        pa.default_memory_pool().release_unused()  # the sort that follows needs the room
        if any(times.lacks_year(reading.time_format) for reading in readings.values()):
            self.notes.append(times.place_years(self._db, self._spelling.year))

    def _settle(self, sample: Table) -> _Reading:
        note = self.notes.append
        columns = find_columns(sample, self._spelling.columns)
        note("columns: " + ", ".join(f"{r}={sample.name(c)}" for r, c in columns.items()))
        sample = _with_date_in_time(sample, columns)
        time_format = self._spelling.time_format or times.find_trace_time_format(sample, columns)
        if time_format in times.UNITS:
            note(f"times are read as {times.UNITS[time_format]} since 1970")
        if "vehicle" not in columns:
            note("no vehicle column was found, so each file (or .plt folder) counts as one vehicle")
        unit = None
        if "speed" in columns:
            if unit := self._spelling.speed_unit or find_speed_unit(sample, columns):
                note(f"speeds are read as {unit}")
            else:
                note("speeds are derived from positions; pass --speed-unit to use the column")
        return _Reading(sample.schema, columns, time_format, unit)

    def _insert(self, rows: Table, batch: list[tuple[Path, Table]], reading: _Reading) -> None:
        _, columns, time_format, unit = reading
        if "vehicle" in columns:
            names = rows.text(columns["vehicle"])
        else:
            paths = ((self.reader.vehicle_of(file), len(chunk)) for file, chunk in batch)
            names = pa.chunked_array([pa.repeat(path, count) for path, count in paths])
        rows = _with_date_in_time(rows, columns)
        seconds = times.seconds_in(rows, columns["time"], time_format)
        read = {
            "time": pa.array(seconds, from_pandas=True),
            "lon": numbers_in(rows, columns["lon"]),
            "lat": numbers_in(rows, columns["lat"]),
        }
        unread = pa.nulls(len(rows), pa.string())
        for role, values in reversed(read.items()):
            if values.null_count:
                unread = pc.if_else(values.is_null(), rows.text(columns[role]), unread)
        speeds = pa.nulls(len(rows), pa.float64())
        if unit:
            speeds = pc.multiply(numbers_in(rows, columns["speed"]), SPEED_UNITS[unit])
        courses = pa.nulls(len(rows), pa.float64())
        if "course" in columns:
            courses = numbers_in(rows, columns["course"])
        cells = pa.table(
            {"name": names, **read, "speed": speeds, "course": courses, "unread": unread}
        )
        yearless = times.lacks_year(time_format)
        select = f"name, time, lon, lat, TRY_CAST(speed AS FLOAT), {_COURSE}, {yearless}, unread"
        self._db.from_arrow(cells.combine_chunks()).select(select).insert_into("raw")


def _with_date_in_time(rows: Table, columns: dict[str, int]) -> Table:
    if "date" not in columns:
        return rows
    cells, date, time = list(rows.columns), columns["date"], columns["time"]
    cells[time] = pc.binary_join_element_wise(rows.text(date), rows.text(time), " ")
    return replace(rows, columns=cells)
