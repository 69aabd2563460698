"""Degrees to metres and back, around the middle of the data."""

from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Proj
from scipy.spatial import KDTree

from chameleon.runtime.arrays import Floats, Ints

METRES_A_DEGREE = 111_195.0  # of latitude
_RIM = 1.3e7  # metres from the centre to its antipode, the one place that has no image
_INSIDE_RIM = 1.26e7
_SPACING = 3e7  # between the origins of charts, which therefore never overlap

# The globe's squares of one degree are numbered eastward, in rows from the south.
SQUARE_SQL = "(least(floor(lat + 90), 179) * 360 + floor(lon + 180) % 360)::INTEGER"


class Chart(NamedTuple):
    """A projection's centre, and the squares that it serves."""

    centre: tuple[float, float]
    squares: list[int]


class Projection:
    """Lambert's equal-area projection. Within 1,500 km of its centre, lengths are right to 1%.

    With several `charts`, of which the first is at the centre, each place is projected on the
    chart of the nearest square. They lie far apart in one plane, so a length from one chart to
    another means only "far".
    """

    def __init__(self, lon: float, lat: float, charts: Sequence[Chart] = ()) -> None:
        self.centre = (lon, lat)
        self.charts = list(charts) if len(charts) > 1 else []
        centres = [self.centre, *(centre for centre, _ in self.charts[1:])]
        self._projs = [Proj(proj="laea", lon_0=x, lat_0=y, ellps="WGS84") for x, y in centres]
        # In a block, not a row, so that coordinates stay small enough to be squared precisely.
        rows, columns = np.divmod(np.arange(len(centres)), isqrt(len(centres) - 1) + 1)
        self._origins = _SPACING * np.column_stack([columns, rows])
        if self.charts:
            served = [(n, square) for n, (_, own) in enumerate(self.charts) for square in own]
            owners, squares = np.transpose(served)
            everywhere = square_directions(np.arange(180 * 360))
            self._chart_of_square = owners[KDTree(square_directions(squares)).query(everywhere)[1]]

    @classmethod
    def around(cls, lon: Floats, lat: Floats) -> Self:
        """Centred on the median direction, which neither strays nor the 180th meridian upset."""
        return cls(*centre_of(np.median(directions(lon, lat), axis=0)))

    def to_metres(self, lon: ArrayLike, lat: ArrayLike) -> Floats:
        """Rows of metres east and north of the centre."""
        lon, lat = np.atleast_1d(np.asarray(lon, float), np.asarray(lat, float))
        if not self.charts:
            return self._on_chart(0, lon, lat)
        charts, xy = self._chart_of_square[_squares(lon, lat)], np.empty((len(lon), 2))
        for chart in np.flatnonzero(np.bincount(charts)):
            rows = charts == chart
            xy[rows] = self._on_chart(chart, lon[rows], lat[rows]) + self._origins[chart]
        return xy

    def to_degrees(self, xy: ArrayLike) -> tuple[Floats, Floats]:
        """The longitudes and latitudes of rows of metres."""
        xy = np.asarray(xy, float).reshape(-1, 2)
        charts = np.zeros(len(xy), int)
        if self.charts:
            charts = KDTree(self._origins).query(np.nan_to_num(xy))[1]
            xy = xy - self._origins[charts]
            # A mean of places on two charts may fall between them, off the globe.
            xy /= np.maximum(np.hypot(*xy.T) / _INSIDE_RIM, 1)[:, None]
        lon, lat = np.empty((2, len(xy)))
        for chart in np.flatnonzero(np.bincount(charts)):
            rows = charts == chart
            lon[rows], lat[rows] = self._projs[chart](xy[rows, 0], xy[rows, 1], inverse=True)
        return lon, lat

    def _on_chart(self, chart: int | np.integer, lon: Floats, lat: Floats) -> Floats:
        return np.column_stack(self._projs[chart](lon, lat)).clip(-_RIM, _RIM)


def directions(lon: ArrayLike, lat: ArrayLike) -> Floats:
    """Places as unit vectors from the middle of the globe."""
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def square_directions(squares: Ints) -> Floats:
    """The middles of squares, as unit vectors."""
    return directions(squares % 360 - 179.5, squares // 360 - 89.5)


def centre_of(direction: Floats) -> tuple[float, float]:
    """The longitude and latitude, rounded, at which a vector of any length points."""
    x, y, z = direction
    lon, lat = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).round(3).tolist()
    return lon, lat


def _squares(lon: Floats, lat: Floats) -> Ints:
    east, north = np.floor(np.nan_to_num([lon + 180, lat + 90])).astype(np.int64)
    return north.clip(0, 179) * 360 + east % 360
