"""Reads GPS traces of any size, and hands them out clean, in metres and in time order."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import duckdb
import numpy as np
from joblib import cpu_count

from chameleon.arrays import Floats, Ints
from streaming.trajectories.cleaning import WORLD, Bounds, check_bounds, clean
from streaming.trajectories.columns import Spelling
from streaming.trajectories.loading import Loader
from streaming.trajectories.projection import Projection
from streaming.trajectories.sources import find_files
from streaming.trajectories.speeds import Speedometer

_MEMORY_LIMIT = "900MB"  # beyond it, DuckDB works on disk
_MOST_THREADS = 4  # each needs its share of that memory
_BATCH_ROWS = 1 << 17
_CENTRING_ROWS = 10_000


class Window(NamedTuple):
    """The fixes from `start` up to, but not including, `end`. Times are seconds since 1970."""

    start: float
    end: float
    vehicles: Ints  # positions in `Traces.vehicle_names`
    times: Floats
    lon: Floats
    lat: Floats
    xy: Floats  # metres
    speeds: Floats  # m/s: as reported, or else from the vehicle's previous fix; NaN if unknown


class Traces:
    """Clean fixes, held by DuckDB until the `read_traces` block ends.

    Attributes
    ----------
    counts : dict
        Rows "read" and "kept", and those dropped under each reason.
    notes : list of str
        How the files were understood.
    projection : Projection
    vehicle_names : list of str
    """

    def __init__(
        self, db: duckdb.DuckDBPyConnection, counts: dict[str, int], notes: list[str]
    ) -> None:
        self._db, self.counts, self.notes = db, counts, notes
        if not counts["kept"]:
            raise ValueError(f"no usable rows: {self.describe_counts()}")
        names = db.execute(
            "SELECT DISTINCT trim(name), vehicle FROM vehicles ORDER BY vehicle"
        ).fetchall()
        self.vehicle_names: list[str] = [name for name, _ in names]
        some = db.execute(
            "SELECT lon, lat FROM fixes WHERE fault = 0 AND hash(time, lon) % ? = 0",
            [1 + counts["kept"] // _CENTRING_ROWS],
        ).df()
        if some.empty:
            some = db.execute("SELECT lon, lat FROM fixes WHERE fault = 0 LIMIT 1").df()
        self.projection = Projection.around(*some.to_numpy().T)

    def describe_counts(self) -> str:
        """The counts, in one line."""
        shown = {k: n for k, n in self.counts.items() if n or k in ("read", "kept")}
        return "rows " + "; ".join(f"{reason}: {count:,}" for reason, count in shown.items())

    def fingerprint(self) -> str:
        """Text that changes if the kept rows do."""
        [(digest,)] = self._db.execute(
            """SELECT sum(floor(time * 1e3)::HUGEINT + (vehicle + 1)::HUGEINT
                * (lon * 1e6 + lat * 1e9 + coalesce(least(abs(speed), 1e3), 0) * 1e3)::BIGINT)
            FROM fixes WHERE fault = 0"""
        ).fetchall()
        return f"{self.counts['kept']}:{digest}"

    def windows(self, seconds: float) -> Iterator[Window]:
        """Yield the windows that have fixes. They start at whole multiples of `seconds`."""
        if not 0 < seconds < math.inf:
            raise ValueError(f"a window must last more than 0 seconds; got {seconds}")
        pieces: list[list[Any]] = []
        current = 0.0

        def gathered() -> Window:
            columns = map(np.concatenate, zip(*pieces, strict=True))
            return Window(current * seconds, (current + 1) * seconds, *columns)

        for batch in self._batches():
            numbers, starts = np.unique(batch[1] // seconds, return_index=True)
            for number, start, stop in zip(numbers, starts, [*starts[1:], None], strict=True):
                if pieces and number != current:
                    yield gathered()
                    pieces.clear()
                current = float(number)
                pieces.append([column[start:stop] for column in batch])
        yield gathered()

    def _batches(self) -> Iterator[tuple[Any, ...]]:
        speedometer = Speedometer(len(self.vehicle_names))
        with self._db.cursor() as cursor:
            # The table is stored in time order, and DuckDB keeps that order in a plain scan.
            rows = cursor.sql(
                "SELECT vehicle::BIGINT, time, lon, lat, speed::DOUBLE FROM fixes WHERE fault = 0"
            )
            for batch in rows.to_arrow_reader(_BATCH_ROWS):
                vehicles, times, lon, lat, reported = (
                    column.to_numpy(zero_copy_only=False) for column in batch.columns
                )
                xy = self.projection.to_metres(lon, lat)
                speeds = speedometer.speeds(vehicles, times, xy, reported)
                yield vehicles, times, lon, lat, xy, speeds


@contextmanager
def read_traces(
    path: str | Path,
    *,
    columns: Mapping[str, str | int] | None = None,
    bounds: Bounds | None = None,
    year: int | None = None,
    time_format: str | None = None,
    speed_unit: str | None = None,
) -> Iterator[Traces]:
    """Read, clean and sort a file, a folder or a glob of GPS fixes.

    Parameters
    ----------
    columns : dict, optional
        A name, or a position from 1, for any of "vehicle", "time", "lon", "lat" and "speed".
    bounds : (west, south, east, north), optional
        Fixes outside are dropped.
    year : int, optional
        For times that have none.
    time_format : str, optional
        A `strptime` pattern, "iso" or "number". Times with no zone are taken as UTC.
    speed_unit : "knots", "km/h", "m/s" or "mph", optional
        Of the speed column.
    """
    spelling = Spelling(columns or {}, time_format, year, speed_unit)
    check_bounds(bounds := bounds or WORLD)
    files = find_files(path)
    with TemporaryDirectory(prefix="traces-") as scratch:
        settings: dict[str, Any] = {
            "memory_limit": _MEMORY_LIMIT,
            "temp_directory": scratch,
            "threads": min(cpu_count(), _MOST_THREADS),
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=settings) as db:
            db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            loader = Loader(db, spelling)
            loader.load(files)
            yield Traces(db, clean(db, bounds), loader.notes)
