"""GeoJSON features as a map: hotspots, places and lanes."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from chameleon.runtime.arrays import Floats
from streaming.trajectories.maps.layers import Extent, Layer, described, dots, faint_fixes, paths
from streaming.trajectories.maps.page import Step, write_page
from streaming.trajectories.maps.tiles import Tiles
from streaming.trajectories.projection import Projection

_ARROWS_ACROSS = 12  # on a line as long as the map is wide
_BARB = 0.012  # of the map's width


class _Feature(NamedTuple):
    parts: np.ndarray  # of points, lines and polygons
    properties: dict[str, Any]


def write_feature_map(
    collection: dict[str, Any],
    path: str | Path,
    *,
    title: str,
    backdrop: tuple[ArrayLike, ArrayLike] | None = None,
    tiles: Tiles | None = None,
    slider: str | None = None,
) -> None:
    """Draw a FeatureCollection of points, directed lines and areas, with properties on hover.

    Parameters
    ----------
    backdrop : (lon, lat), optional
        Arrays of fixes, in degrees, to draw faintly where there are no tiles.
    tiles : Tiles, optional
        A background, which the page fetches when it is opened. By default there is none.
    slider : str, optional
        A property. The page shows the features with one value of it at a time, lowest first.
    """
    drawn = [feature for feature in collection["features"] if feature.get("geometry")]
    shapes = [shapely.geometry.shape(feature["geometry"]) for feature in drawn]
    fixes = np.column_stack(backdrop or ([], [])).astype(float)
    fixes = fixes[np.isfinite(fixes).all(axis=1)]
    corners = shapely.get_coordinates(shapes)
    if not np.isfinite(corners).all():
        raise ValueError("the features' coordinates must be finite")
    subject = corners if len(corners) else fixes if len(fixes) else np.zeros((1, 2))
    middle = Projection.around(*subject.T).centre[0]

    def unwrapped(places: Floats) -> Floats:
        return places - np.outer(np.round((places[:, 0] - middle) / 360), [360, 0])

    extent = _extent(unwrapped(corners), unwrapped(fixes))
    groups: dict[Any, list[_Feature]] = defaultdict(list)
    for feature, shape in zip(drawn, shapes, strict=True):
        properties = feature.get("properties") or {}
        if slider and properties.get(slider) is None:
            raise ValueError(f"a feature has no {slider!r} to place it on the slider")
        parts = shapely.get_parts(shapely.get_parts(shapely.transform(shape, unwrapped)))
        whole = _Feature(parts[~shapely.is_empty(parts)], properties)
        groups[properties[slider] if slider else None].append(whole)
    steps = [
        Step(f"{slider}: {value}" if slider else "", _layers(groups[value], extent))
        for value in sorted(groups)
    ]
    under = [faint_fixes(unwrapped(fixes), extent)] if len(fixes) and not tiles else []
    write_page(path, title, extent, steps or [Step("", _layers([], extent))], under, tiles)


def _extent(corners: Floats, fixes: Floats) -> Extent:
    """Every feature, and the fixes less the strays that would shrink the rest."""
    if len(fixes):
        corners = np.vstack([corners, np.quantile(fixes, [0.02, 0.98], axis=0)])
    if not len(corners):
        return -180, -90, 180, 90
    low, high = corners.min(axis=0), corners.max(axis=0)
    margin = np.maximum(0.05 * (high - low), 0.002)
    west, south, east, north = np.concatenate([low - margin, high + margin]).tolist()
    return west, max(south, -90), east, min(north, 90)


def _layers(features: list[_Feature], extent: Extent) -> list[Layer]:
    """Areas, lines, and the dots that answer the pointer. Colours go by order."""
    rings: list[tuple[Floats, int]] = []
    lines: list[tuple[Floats, int]] = []
    points: list[tuple[Floats, int]] = []
    handles: list[tuple[Floats, int]] = []
    for at, feature in enumerate(features):
        for part in feature.parts:
            if isinstance(part, shapely.Polygon):
                # A hole is left unfilled only if it winds against the outline.
                edges = shapely.get_rings(shapely.orient_polygons(part))
                rings += [(shapely.get_coordinates(edge), at) for edge in edges]
                handles.append((shapely.get_coordinates(part.representative_point())[0], at))
            elif isinstance(part, shapely.LineString):
                line = shapely.get_coordinates(part)
                arrows = _arrows(line, extent)
                lines += [(stroke, at) for stroke in (line, *arrows)]
                handles += [(place, at) for place in (line[0], *arrows[:, 1])]
            else:
                points.append((shapely.get_coordinates(part)[0], at))
    labels = [described(feature.properties) for feature in features]

    def owners(marks: list[tuple[Floats, int]]) -> np.ndarray:
        return np.array([at for _, at in marks], int)

    def labelled(marks: list[tuple[Floats, int]], size: float) -> Layer:
        places = np.reshape([place for place, _ in marks], (-1, 2))
        return dots(places, owners(marks), size, [labels[at] for _, at in marks])

    return [
        *paths([ring for ring, _ in rings], owners(rings), width=1.5, fill=0.35),
        *paths([line for line, _ in lines], owners(lines), width=2.5),
        labelled(handles, size=6),
        labelled(points, size=10),
    ]


def _arrows(line: Floats, extent: Extent) -> Floats:
    """Arrowheads (barb, tip, barb) along a line, the last at its end."""
    west, south, east, north = extent
    squeeze = np.array([math.cos(math.radians((south + north) / 2)), 1])
    width = max((east - west) * squeeze[0], north - south)
    track = shapely.LineString(line * squeeze)
    if not track.length:
        return np.empty((0, 3, 2))
    count = math.ceil(_ARROWS_ACROSS * track.length / width)
    along = track.length * np.arange(1, count + 1) / count
    barb = min(_BARB * width, track.length / 3)
    tips, tails = (
        shapely.get_coordinates(shapely.line_interpolate_point(track, distances))
        for distances in (along, along - barb)
    )
    aside = (tips - tails)[:, ::-1] * [-0.5, 0.5]
    return np.stack([tails + aside, tips, tails - aside], axis=1) / squeeze
