"""Turns the table `raw` into `fixes`, sorted by time, and accounts for every row."""

import warnings

from duckdb import DuckDBPyConnection

Bounds = tuple[float, float, float, float]  # west, south, east, north

WORLD = (-180.0, -90.0, 180.0, 90.0)
_LAST_SECOND = 2**33  # in 2242; milliseconds taken for seconds lie far beyond
_FIRST_SECOND = -(2**31)

# A row is counted under the first reason that fits it.
_FAULTS = {
    "empty": "is_empty",
    "too many cells": "false",  # these were dropped and counted while loading
    "no vehicle": "vehicle IS NULL",
    "unreadable time": f"time IS NULL OR time NOT BETWEEN {_FIRST_SECOND} AND {_LAST_SECOND}",
    "unreadable position": "lon IS NULL OR lat IS NULL",
    "repeat": """time = lag(time) OVER () AND vehicle = lag(vehicle) OVER ()
        AND lon = lag(lon) OVER () AND lat = lag(lat) OVER ()""",
    "zero coordinate": "lon = 0 OR lat = 0",
    "impossible position": "abs(lon) > 180 OR abs(lat) > 90",
    "out of bounds": """lat NOT BETWEEN $south AND $north OR CASE WHEN $west <= $east
        THEN lon NOT BETWEEN $west AND $east ELSE lon > $east AND lon < $west END""",
}
_MALFORMED = ("too many cells", "no vehicle", "unreadable time", "unreadable position")


def check_bounds(bounds: Bounds) -> None:
    """West may exceed east, for a box across the 180th meridian."""
    west, south, east, north = bounds
    if not (abs(west) <= 180 and abs(east) <= 180 and -90 <= south < north <= 90):
        raise ValueError(f"bounds must be west, south, east, north in degrees; got {bounds}")


def clean(db: DuckDBPyConnection, bounds: Bounds, n_long_rows: int) -> dict[str, int]:
    """Make the tables `vehicles` and `fixes`, whose good rows have `fault` 0; return the counts."""
    db.execute(
        """CREATE TABLE vehicles AS
        SELECT name, (dense_rank() OVER (ORDER BY trim(name)) - 1)::INTEGER AS vehicle
        FROM (SELECT DISTINCT name FROM raw) WHERE trim(name) <> ''"""
    )
    cases = " ".join(f"WHEN {test} THEN {n}" for n, test in enumerate(_FAULTS.values(), 1))
    # One sort serves twice: it puts the rows in time order, and each repeat after its original.
    db.execute(
        f"""CREATE TABLE fixes AS
        SELECT vehicle, time, lon, lat, speed, course, (CASE {cases} ELSE 0 END)::TINYINT AS fault
        FROM (FROM raw LEFT JOIN vehicles USING (name)
            SELECT vehicle, time, lon, lat, speed, course,
                coalesce(time, lon, lat) IS NULL AND coalesce(unread, '') = '' AS is_empty
            ORDER BY time, vehicle, lon, lat, speed, course)""",
        dict(zip(("west", "south", "east", "north"), map(float, bounds), strict=True)),
    )
    tally = dict(db.execute("SELECT fault, count(*) FROM fixes GROUP BY fault").fetchall())
    by_reason = {reason: tally.get(n, 0) for n, reason in enumerate(("kept", *_FAULTS))}
    by_reason["too many cells"] = n_long_rows
    if faults := [f"{reason}: {by_reason[reason]:,}" for reason in _MALFORMED if by_reason[reason]]:
        cells = db.execute("SELECT DISTINCT unread[:40] FROM raw WHERE unread <> '' LIMIT 3")
        shown = ", ".join(sorted(repr(cell) for (cell,) in cells.fetchall()))
        examples = f"; cannot read {shown}" if shown else ""
        warnings.warn(f"dropped rows with {'; '.join(faults)}{examples}", stacklevel=4)
    db.execute("DROP TABLE raw")
    return {"read": sum(by_reason.values()), **by_reason}
