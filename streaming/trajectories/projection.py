"""Degrees to metres and back, around the middle of the data."""

from typing import Any, Self

import numpy as np
from pyproj import Proj

from chameleon.runtime.arrays import Floats

_RIM = 1.3e7  # metres from the centre to its antipode, the one place that has no image


class Projection:
    """Lambert's equal-area projection. Within 1,500 km of its centre, lengths are right to 1%."""

    def __init__(self, lon: float, lat: float) -> None:
        self.centre = (lon, lat)
        self._proj = Proj(proj="laea", lon_0=lon, lat_0=lat, ellps="WGS84")

    @classmethod
    def around(cls, lon: Floats, lat: Floats) -> Self:
        """Centred on the median direction, which neither strays nor the 180th meridian upset."""
        lon, lat = np.radians(lon), np.radians(lat)
        x, y, z = np.median([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], 1)
        centre = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
        return cls(*centre.round(3).tolist())

    def to_metres(self, lon: Any, lat: Any) -> Floats:
        """Rows of metres east and north of the centre."""
        xy = np.column_stack(self._proj(np.asarray(lon, float), np.asarray(lat, float)))
        return xy.clip(-_RIM, _RIM)

    def to_degrees(self, xy: Any) -> tuple[Floats, Floats]:
        """The longitudes and latitudes of rows of metres."""
        x, y = np.asarray(xy, float).reshape(-1, 2).T
        lon, lat = self._proj(x, y, inverse=True)
        return np.atleast_1d(lon), np.atleast_1d(lat)
