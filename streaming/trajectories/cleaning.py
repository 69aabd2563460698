"""Turns the table `raw` into `fixes`, sorted by time, and accounts for every row."""

from duckdb import DuckDBPyConnection

Bounds = tuple[float, float, float, float]  # west, south, east, north

WORLD = (-180.0, -90.0, 180.0, 90.0)
_LAST_SECOND = 2**33  # in 2242; milliseconds taken for seconds lie far beyond
_FIRST_SECOND = -(2**31)

# A row is counted under the first reason that fits it.
_FAULTS = {
    "too many cells": "ragged",
    "no vehicle": "vehicle IS NULL",
    "unreadable time": f"time IS NULL OR time NOT BETWEEN {_FIRST_SECOND} AND {_LAST_SECOND}",
    "unreadable position": "lon IS NULL OR lat IS NULL",
    "zero coordinate": "lon = 0 OR lat = 0",
    "impossible position": "abs(lon) > 180 OR abs(lat) > 90",
    "out of bounds": """lat NOT BETWEEN $south AND $north OR CASE WHEN $west <= $east
        THEN lon NOT BETWEEN $west AND $east ELSE lon > $east AND lon < $west END""",
}


def check_bounds(bounds: Bounds) -> None:
    """West may exceed east, for a box across the 180th meridian."""
    west, south, east, north = bounds
    if not (abs(west) <= 180 and abs(east) <= 180 and -90 <= south < north <= 90):
        raise ValueError(f"bounds must be west, south, east, north in degrees; got {bounds}")


def clean(db: DuckDBPyConnection, bounds: Bounds) -> dict[str, int]:
    """Make the tables `vehicles` and `fixes`, whose good rows have `fault` 0; return the counts."""
    db.execute(
        """CREATE TABLE vehicles AS
        SELECT name, (row_number() OVER (ORDER BY name) - 1)::INTEGER AS vehicle
        FROM (SELECT DISTINCT name FROM raw WHERE name IS NOT NULL)"""
    )
    cases = " ".join(f"WHEN {test} THEN {n}" for n, test in enumerate(_FAULTS.values(), 1))
    db.execute(
        f"""CREATE TABLE fixes AS
        SELECT vehicle, time, lon, lat, min(speed) AS speed, count(*)::INTEGER AS copies,
            (CASE {cases} ELSE 0 END)::TINYINT AS fault
        FROM raw LEFT JOIN vehicles USING (name)
        GROUP BY vehicle, time, lon, lat, ragged ORDER BY time, vehicle, lon, lat""",
        dict(zip(("west", "south", "east", "north"), map(float, bounds), strict=True)),
    )
    db.execute("DROP TABLE raw")

    counts = dict.fromkeys(("read", "kept", "repeat", *_FAULTS), 0)
    tally = db.execute("SELECT fault, count(*), sum(copies) FROM fixes GROUP BY fault").fetchall()
    for fault, distinct, rows in tally:
        reason = ("kept", *_FAULTS)[fault]
        # Rows with unreadable cells look alike without being repeats.
        counts[reason] = rows if 1 <= fault <= list(_FAULTS).index("zero coordinate") else distinct
        counts["repeat"] += rows - counts[reason]
        counts["read"] += rows
    return counts
