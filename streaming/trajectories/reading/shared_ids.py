"""Parts the vehicles that send one id, as ships with a factory's MMSI do."""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from chameleon.runtime.arrays import Floats, Ints
from streaming.trajectories.reading.speeds import FASTEST
from streaming.trajectories.reading.steps import SHORTEST_LEAP, in_metres


def part_vehicles(db: DuckDBPyConnection, name: str) -> int:
    """In `raw`, call the second vehicle with this id `name #2`, and so on. Return their count."""
    rows, times, lon, lat = (
        db.execute(
            """SELECT rowid, time, lon, lat FROM raw WHERE name = ? AND isfinite(time)
            AND abs(lon) <= 180 AND abs(lat) <= 90 AND (lon <> 0 OR lat <> 0) AND NOT hidden
            ORDER BY time, lon, lat""",
            [name],
        )
        .fetchnumpy()
        .values()
    )
    tracks = _tracks(np.asarray(times), in_metres(np.asarray(lon), np.asarray(lat)))
    db.register("parted", pa.table({"place": rows, "track": tracks}))
    db.execute(
        """UPDATE raw SET name = name || ' #' || (track + 1)
        FROM parted WHERE raw.rowid = place AND track > 0"""
    )
    db.unregister("parted")
    return int(tracks.max(initial=0)) + 1


def _tracks(times: Floats, places: Floats) -> Ints:
    """Each fix continues the nearest track that can reach it without a leap, or begins one."""
    tracks, n_tracks = np.empty(len(times), np.int64), 0
    last_times, last_places = np.empty_like(times), np.empty_like(places)
    for fix, (time, place) in enumerate(zip(times, places, strict=True)):
        lengths = np.linalg.norm(last_places[:n_tracks] - place, axis=1)
        reach = np.maximum(FASTEST * (time - last_times[:n_tracks]), SHORTEST_LEAP)
        within = np.flatnonzero(lengths <= reach)
        track = int(within[lengths[within].argmin()]) if len(within) else n_tracks
        tracks[fix], last_times[track], last_places[track] = track, time, place
        n_tracks = max(n_tracks, track + 1)
    return tracks
