"""Reads a stretch of a finished run back from its database, for drawing."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import duckdb
import pandas as pd

from streaming.trajectories.duckdb_connection import connect
from streaming.trajectories.windows.database import SCHEMA_VERSION, stored_meta


class StoredRun:
    """The chosen `windows` of a run, and their rows in the other tables."""

    def __init__(self, db: duckdb.DuckDBPyConnection, windows: pd.DataFrame) -> None:
        self._db, self.windows = db, windows
        self._chosen = f"window_id BETWEEN {windows.window_id.min()} AND {windows.window_id.max()}"
        [(self._middle,)] = db.execute(
            "SELECT degrees(atan2(avg(sin(radians(lon))), avg(cos(radians(lon))))) "
            f"FROM assignments WHERE {self._chosen}"
        ).fetchall()

    def rows(self, table: str, window_id: int | None = None) -> duckdb.DuckDBPyRelation:
        """The rows of one window or of all, with `east`: longitude with no jump at 180°."""
        chosen = self._chosen if window_id is None else f"window_id = {window_id:d}"
        east = f"lon - 360 * round((lon - ({self._middle or 0})) / 360)"
        return self._db.sql(f"SELECT *, {east} AS east FROM {table} WHERE {chosen}")

    def sampled_fixes(self) -> duckdb.DuckDBPyRelation:
        """All the fixes of a small run, and 100,000 to 200,000 of a large one."""
        fixes = self.rows("assignments")
        if (n_fixes := self.windows.n_points.sum()) > 200_000:
            fixes = fixes.filter(f"hash(time, lon) % {n_fixes // 100_000} = 0")
        return fixes

    def extent(self) -> tuple[float, float, float, float]:
        """West, south, east and north of the fixes, less the strays that would shrink the rest."""
        ends = "quantile_disc(east, [0.005, 0.995]), quantile_disc(lat, [0.005, 0.995])"
        [((west, east), (south, north))] = self.sampled_fixes().aggregate(ends).fetchall()
        margin = max(0.05 * (north - south), 0.002)
        return west - margin, max(south - margin, -90), east + margin, min(north + margin, 90)

    def captions(self) -> list[str]:
        """Each window's time and size."""
        return [
            f"{window.start_time:%Y-%m-%d %H:%M:%S}, fixes: {window.n_points:,}"
            for window in self.windows.itertuples()
        ]


@contextmanager
def read_database(path: str | Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open a database of traces read-only."""
    with connect(path, read_only=True, memory_limit="900MB") as db:
        if stored_meta(db).get("schema_version") != SCHEMA_VERSION:
            raise ValueError(f"{path} does not have schema version {SCHEMA_VERSION}")
        yield db


@contextmanager
def read_run(
    path: str | Path, start: datetime | None = None, end: datetime | None = None
) -> Iterator[StoredRun]:
    """Open a database read-only, at the windows that overlap the time from `start` to `end`.

    Parameters
    ----------
    path : str or Path
        A database from `run_traces`.
    start, end : datetime, optional
        In UTC. By default the run's own start and end.

    Yields
    ------
    StoredRun
        For the functions that write maps and pictures, within a `with` block.
    """
    with read_database(path) as db:
        windows = db.execute(
            "FROM windows WHERE end_time > ? AND start_time < ? ORDER BY window_id",
            [start or datetime.min, end or datetime.max],
        ).df()
        if windows.empty:
            [span] = db.sql("SELECT min(start_time), max(end_time) FROM windows").fetchall()
            raise ValueError(f"no windows to draw: {path} runs from {span[0]} to {span[1]}")
        yield StoredRun(db, windows)
