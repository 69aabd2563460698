"""Settles which columns of a trace hold what, and how times and speeds are written."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chameleon.tables import Table, TableError, TextOptions, time_names
from chameleon.tables.cells import PLAIN_NUMBER, plain_name
from chameleon.tables.times import find_time_format
from streaming.trajectories.reading.polylines import holds_polylines

KNOT = 1852 / 3600  # m/s
SPEED_UNITS = {"knots": KNOT, "km/h": 1 / 3.6, "m/s": 1.0, "mph": 0.44704}

_TIANCHI_ID = "渔船id"
_VESSEL_IDS = ("mmsi", _TIANCHI_ID, "vesselid", "vessel", "shipid", "ship", "boatid", "boat")
_LAND_IDS = ("vehicleid", "vehicle", "taxiid", "taxi", "deviceid", "trackid", "tripid", "userid")
_OTHER_IDS = (
    *("individuallocalidentifier", "taglocalidentifier", "individualid", "animalid"),
    *("trajectoryid", "trajid", "personid", "driverid", "busid", "icao24"),
)
_VEHICLE_IDS = (*_VESSEL_IDS, *_LAND_IDS, *_OTHER_IDS)  # `id` may number the rows
_MOVEBANK_LON = "locationlong"
_UNIT_OF_NAME = {
    **dict.fromkeys(("sog", "speedknots", "speedkn", "knots"), "knots"),
    **{"speedkmh": "km/h", "speedkph": "km/h", "speedms": "m/s", "speedmph": "mph"},
}
_COURSES = ("cog", "courseoverground", "course", "航向", "方向", "bearing", "direction")
_HEADINGS = ("heading", "trueheading")  # where the bow points, which wind and current turn aside
_USUAL_NAMES = {
    "vehicle": (*_VESSEL_IDS, *_LAND_IDS, "id", *_OTHER_IDS),
    "time": time_names.OF_FIXES,
    "lon": ("lon", "longitude", "lng", "long", "经度", _MOVEBANK_LON),
    "lat": ("lat", "latitude", "纬度", "locationlat"),
    "speed": (*_UNIT_OF_NAME, "speed", "速度", "groundspeed"),
    "course": (*_COURSES, *_HEADINGS),
    "date": (),  # only beside a time of day
    "polyline": (),  # only in place of lon and lat
    "visible": (),  # only in Movebank's files, where it is false for outliers
}
_BY_FILE = "file"  # given for the vehicle
_HOW_TO_NAME = "name the columns, as in --columns vehicle=1,time=2,lon=3,lat=4"


@dataclass(frozen=True)
class Spelling:
    """What the user has said about the files; None leaves it to their first rows."""

    columns: Mapping[str, str | int]
    time_format: str | None
    year: int | None
    speed_unit: str | None
    fix_interval: float | None
    text: TextOptions

    def __post_init__(self) -> None:
        if unknown := set(self.columns) - set(_USUAL_NAMES):
            raise ValueError(f"columns are {', '.join(_USUAL_NAMES)}; got {min(unknown)!r}")
        if self.speed_unit not in (None, *SPEED_UNITS):
            raise ValueError(f"speed_unit is one of {list(SPEED_UNITS)}; got {self.speed_unit!r}")
        if self.fix_interval is not None and not 0 < self.fix_interval < np.inf:
            raise ValueError(f"fix_interval must be above 0 seconds; got {self.fix_interval}")
        if self.year is not None and not 1902 <= self.year <= 2240:
            raise ValueError(f"year must be from 1902 to 2240; got {self.year}")


def find_columns(sample: Table, given: Mapping[str, str | int]) -> dict[str, int]:
    """The position of each role found: always time, and either lon and lat or a polyline."""
    names = [_plain_name(sample, column) for column in range(len(sample.columns))]
    if given.get("vehicle") == _BY_FILE and _BY_FILE not in names:
        others = {role: name for role, name in given.items() if role != "vehicle"}
        return {role: c for role, c in find_columns(sample, others).items() if role != "vehicle"}
    found = {role: sample.find(str(name))[0] for role, name in given.items()}
    if len(set(found.values())) < len(found):
        raise TableError("one column is named for two purposes")
    if not given and not any(sample.schema.names) and len(names) == 4:
        # T-Drive's layout, but only where the values prove which coordinate is which.
        for lon, lat in ((2, 3), (3, 2)):
            if _is_longitude(sample, lon) and not _is_longitude(sample, lat):
                return {"vehicle": 0, "time": 1, "lon": lon, "lat": lat}
    for role, usual in _USUAL_NAMES.items():
        columns = [names.index(name) for name in usual if name in names]
        if free := [column for column in columns if column not in found.values()]:
            found.setdefault(role, free[0])
    if "time" not in found and len(dated := _dated_columns(sample, found)) == 1:
        found["time"] = dated[0]
    if not {"lon", "lat", "polyline"} & set(found):
        lines = [column for column in range(len(names)) if holds_polylines(sample, column)]
        found |= {"polyline": lines[0]} if len(lines) == 1 else {}
    needed = ("time",) if "polyline" in found else ("time", "lon", "lat")
    if missing := [role for role in needed if role not in found]:
        raise TableError(f"cannot tell which column is {' or '.join(missing)}; {_HOW_TO_NAME}")
    if "date" in names and _is_time_of_day(sample, found["time"]):
        found.setdefault("date", names.index("date"))
    if "polyline" in found:
        if "tripid" in names and "vehicle" not in given:
            found["vehicle"] = names.index("tripid")
        return found
    check_latitudes(sample, found["lon"], found["lat"])
    if "visible" in names and names[found["lon"]] == _MOVEBANK_LON:
        found.setdefault("visible", names.index("visible"))
    return found


def check_latitudes(sample: Table, lon: int, lat: int) -> None:
    if _is_longitude(sample, lat) and not _is_longitude(sample, lon):
        advice = f"if they are longitudes, {_HOW_TO_NAME}"
        if sample.name(lon) == sample.name(lat):
            advice = "each position must have its longitude first"
        raise TableError(f"the latitudes in {sample.name(lat)!r} lie beyond 90°; {advice}")


def lists_vehicles(sample: Table) -> bool:
    """Whether it has about a row for each id and no fixes, as Movebank's reference data has."""
    names = [_plain_name(sample, column) for column in range(len(sample.columns))]
    if any(name in _USUAL_NAMES[role] for role in ("time", "lon", "lat") for name in names):
        return False
    ids = [sample.text(c) for c, name in enumerate(names) if name in _VEHICLE_IDS]
    return any(2 * len(cells.unique()) >= len(cells) for cells in ids)


def find_speed_unit(sample: Table, columns: Mapping[str, int]) -> str | None:
    """The unit that the speed column's name gives, or that its source uses; None if unknown."""
    if (
        "lon" in columns
        and _plain_name(sample, columns["lon"]) == _MOVEBANK_LON
        and _plain_name(sample, columns["speed"]) == "groundspeed"
    ):
        return "m/s"
    is_vessel = "vehicle" in columns and _plain_name(sample, columns["vehicle"]) in _VESSEL_IDS
    return _UNIT_OF_NAME.get(_plain_name(sample, columns["speed"]), "knots" if is_vessel else None)


def is_tianchi(sample: Table, columns: Mapping[str, int]) -> bool:
    return "vehicle" in columns and _plain_name(sample, columns["vehicle"]) == _TIANCHI_ID


def numbers_in(table: Table, column: int) -> pa.ChunkedArray:
    """The column's values, with null for whatever is no number."""
    text = table.text(column)
    with suppress(pa.ArrowInvalid):
        text[:100].cast(pa.float64())  # Arrow is slow to refuse a whole column
        return text.cast(pa.float64())
    # No position or speed has thousands, so a comma can only be a decimal mark.
    text = pc.replace_substring(pc.replace_substring(text, ",", "."), "\u2212", "-")
    text = pc.ascii_trim_whitespace(text)
    is_number = pc.match_substring_regex(text, f"{PLAIN_NUMBER}|(?i)^[-+]?(nan|inf(inity)?)$")
    return pc.if_else(is_number, text, None).cast(pa.float64())


def _dated_columns(sample: Table, taken: Mapping[str, int]) -> list[int]:
    """The free columns that begin with a date and a time of day."""
    dated = []
    for column in set(range(len(sample.columns))) - set(taken.values()):
        with suppress(TableError):
            if ":" in sample.text(column)[0].as_py() and find_time_format(sample, column):
                dated.append(column)
    return dated


def _is_time_of_day(sample: Table, column: int) -> bool:
    return sample.text(column).to_pandas().str.match(r"\d\d?:\d\d").mean() > 0.5


def _plain_name(sample: Table, column: int) -> str:
    return plain_name(sample.schema.names[column])


def _is_longitude(sample: Table, column: int) -> bool:
    """Whether most values, zeros aside, are too large for latitudes. AIS writes 91 for none."""
    sizes = np.abs(numbers_in(sample, column).to_numpy())
    return 2 * np.sum((sizes > 90) & (sizes <= 360) & (sizes != 91)) > np.sum(sizes > 0)
