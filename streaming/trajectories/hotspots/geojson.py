"""Hotspots as GeoJSON (RFC 7946)."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
import shapely
from shapely.affinity import translate

from chameleon.runtime.arrays import Floats, Ints
from streaming.trajectories.hotspots.finding import Period
from streaming.trajectories.hotspots.grid import corners_of
from streaming.trajectories.hotspots.settings import Settings
from streaming.trajectories.projection import Projection


def outline(cells: Ints, size: float) -> shapely.Geometry:
    """The union of the cells, in metres."""
    corners = corners_of(cells)
    return shapely.union_all(shapely.box(*(corners * size).T, *((corners + 1) * size).T))


def in_degrees(area: shapely.Geometry, projection: Projection) -> shapely.MultiPolygon:
    """The area in longitude and latitude, cut in two where it crosses the 180th meridian."""

    def unwrapped(xy: Floats) -> Floats:
        lon, lat = projection.to_degrees(xy)
        return np.column_stack([lon - 360 * np.round((lon - lon[0]) / 360), lat])

    whole = shapely.make_valid(shapely.transform(area, unwrapped), method="structure")
    world = shapely.box(-180, -90, 180, 90)
    # Snapping to about 10 cm keeps the file short and, unlike rounding, the polygons valid.
    sides = [world.intersection(translate(whole, turn), grid_size=1e-6) for turn in (-360, 0, 360)]
    pieces = [piece for piece in shapely.get_parts(sides) if piece.area > 0]
    return shapely.orient_polygons(shapely.MultiPolygon(pieces))


def timestamp(seconds: float) -> str:
    """ISO 8601, in UTC."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def feature_collection(
    periods: Sequence[Period], projection: Projection, settings: Settings
) -> dict[str, Any]:
    """A feature for each hotspot, and each period's curves under "periods"."""
    features, curves = [], []
    for period in periods:
        span = {"start": timestamp(period.start), "end": timestamp(period.start + settings.period)}
        for rank, hotspot in enumerate(period.hotspots, 1):
            area = outline(hotspot.cells, period.cell)
            counts = {name: getattr(hotspot, name) for name in ("visits", "vessels", "positions")}
            properties = {**span, "rank": rank, **counts, "area_km2": area.area / 1e6}
            geometry = shapely.geometry.mapping(in_degrees(area, projection))
            features.append({"type": "Feature", "properties": properties, "geometry": geometry})
        selection = period.selection
        curves.append(
            {
                **span,
                "cell_m": period.cell,
                "positions": int(period.heat.sum()),
                "selected": len(selection.rows),
                "blocks": selection.blocks.tolist(),
                "confidence": selection.confidence.tolist(),
                "divergence": [None if np.isnan(d) else float(d) for d in selection.divergence],
                "stop": selection.stop,
            }
        )
    return {"type": "FeatureCollection", "features": features, "periods": curves}
