"""Stops, places and trips as tables."""

import numpy as np
import pandas as pd
import shapely

from chameleon.runtime.arrays import Floats
from chameleon.runtime.frames import as_pandas
from chameleon.runtime.parameters import check_count
from streaming.trajectories.projection import METRES_A_DEGREE
from streaming.trajectories.reading import Traces
from streaming.trajectories.stops.detection import LONGEST_SILENCE, SHORTEST_STOP, stop_spans
from streaming.trajectories.stops.grouping import FEWEST_VISITS, places_of
from streaming.trajectories.tracks import whole_tracks

_BUSIEST_HOURS, _MARGIN = 3, 15.0  # metres around a place's stops


def find_stops(
    traces: Traces,
    *,
    reach: float | None = None,
    min_duration: float = SHORTEST_STOP,
    max_gap: float = LONGEST_SILENCE,
    min_visits: int = FEWEST_VISITS,
) -> pd.DataFrame:
    """Find every vehicle's stops by C-DBSCAN, and group them into places with Chameleon.

    Parameters
    ----------
    reach, min_duration, max_gap : float
        As for `cdbscan`, in metres and seconds.
    min_visits : int
        The fewest stops that make a place.

    Returns
    -------
    DataFrame
        `vehicle`, `start`, `end`, `minutes`, `lon`, `lat`, `radius_m` (the median distance of its
        fixes), `n_fixes` and `place`, which is numbered from the most visited, or -1.
    """
    check_count("min_visits", min_visits)
    found = []
    for track in whole_tracks(traces):
        spans, spots = stop_spans(track.xy, track.times, reach, min_duration, max_gap)
        times = track.times[spans - [0, 1]]
        found.append(np.column_stack([track.vehicles[spans[:, 0]], np.diff(spans), times, spots]))
    table = np.concatenate(found)
    (vehicles, sizes, starts, ends), xy, radii = table.T[:4], table[:, 4:6], table[:, 6]
    lon, lat = traces.projection.to_degrees(xy)
    columns = {
        "vehicle": np.array(traces.vehicle_names, object)[vehicles.astype(np.int64)],
        "start": np.round(starts * 1e3).astype("datetime64[ms]"),
        "end": np.round(ends * 1e3).astype("datetime64[ms]"),
        "minutes": np.round((ends - starts) / 60, 2),
        "lon": lon.round(6),
        "lat": lat.round(6),
        "radius_m": radii.round(1),
        "n_fixes": sizes.astype(np.int64),
        "place": places_of(xy, radii, min_visits),
    }
    return pd.DataFrame(columns)


def places(stops: pd.DataFrame) -> pd.DataFrame:
    """Sum up each place of a table from `find_stops`.

    Returns
    -------
    DataFrame
        `place`, `lon`, `lat`, `area_m2`, `visits`, `vehicles`, `median_minutes`, `total_hours`,
        `busiest_hours` (of arrival, in UTC) and `outline`, a shapely polygon in degrees.
    """
    stops = as_pandas(stops)
    stops = stops[stops["place"] >= 0].sort_values("place", kind="stable")
    table = stops.groupby("place").agg(
        visits=("minutes", "size"),
        vehicles=("vehicle", "nunique"),
        median_minutes=("minutes", "median"),
        total_hours=("minutes", "sum"),
    )
    table["total_hours"] /= 60
    groups = table.index.searchsorted(stops["place"])
    arrivals = np.bincount(groups * 24 + stops["start"].dt.hour, minlength=24 * len(table))
    arrivals = arrivals.reshape(-1, 24)
    busiest = np.argsort(-arrivals, kind="stable")[:, :_BUSIEST_HOURS]
    hours = [
        " ".join(f"{h:02}:00" for h in row if counts[h])
        for row, counts in zip(busiest, arrivals, strict=True)
    ]

    # Each place is small enough to be flat, wherever on Earth the others lie.
    degrees, origins = (
        stops[["lon", "lat"]].to_numpy(),
        stops.groupby("place")[["lon", "lat"]].first().to_numpy(),
    )
    metres = METRES_A_DEGREE * np.column_stack(
        [np.cos(np.radians(origins[:, 1])), np.ones(len(origins))]
    )
    xy = _wrapped(degrees - origins[groups]) * metres[groups]
    hulls = shapely.convex_hull(shapely.multipoints(xy, indices=groups)) if len(xy) else []
    outlines = shapely.buffer(hulls, _MARGIN, quad_segs=2)
    lon, lat = _wrapped(origins + pd.DataFrame(xy).groupby(groups).median().to_numpy() / metres).T
    where = {"lon": lon.round(6), "lat": lat.round(6), "area_m2": shapely.area(outlines).round()}
    corners, owners = shapely.get_coordinates(outlines, return_index=True)
    outlines = shapely.set_coordinates(outlines, origins[owners] + corners / metres[owners])
    table = pd.DataFrame(where, table.index).join(table.round(2))
    return table.assign(busiest_hours=hours, outline=outlines).reset_index()


def trips(stops: pd.DataFrame) -> pd.DataFrame:
    """Count the trips from each place to the next that a vehicle stops at, the commonest first.

    Returns
    -------
    DataFrame
        `origin`, `destination`, `trips`, `vehicles` and `median_minutes`.
    """
    stops = as_pandas(stops)
    visits = stops[stops["place"] >= 0].sort_values(["vehicle", "start"])
    later = visits.shift(-1)
    legs = pd.DataFrame({"origin": visits["place"], "destination": later["place"]})
    legs["vehicle"] = visits["vehicle"]
    legs["minutes"] = (later["start"] - visits["end"]).dt.total_seconds() / 60
    legs = legs[(later["vehicle"] == visits["vehicle"]) & (later["place"] != visits["place"])]
    table = (
        legs.astype({"destination": np.int64})
        .groupby(["origin", "destination"])
        .agg(
            trips=("minutes", "size"),
            vehicles=("vehicle", "nunique"),
            median_minutes=("minutes", "median"),
        )
    )
    return table.round(2).sort_values("trips", ascending=False, kind="stable").reset_index()


def _wrapped(degrees: Floats) -> Floats:
    return (degrees + 180) % 360 - 180
