"""From positions to ranked hotspots, for one period or for each period of a record."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chameleon.runtime.arrays import Floats, Ints
from streaming.trajectories.hotspots.grid import cells_of
from streaming.trajectories.hotspots.grouping import GROUPINGS
from streaming.trajectories.hotspots.selection import Selection, select_revisits
from streaming.trajectories.hotspots.settings import Settings
from streaming.trajectories.reading import Traces

_DEFAULTS = Settings()


class Hotspot(NamedTuple):
    """An area, and what it held over the whole period."""

    cells: Ints
    positions: int
    visits: int  # distinct pairs of a vessel and a block, so that a fast logger counts no more
    vessels: int


class Period(NamedTuple):
    """One period's hotspots, the most visited first, and the heat map of its positions."""

    start: float
    hotspots: list[Hotspot]
    selection: Selection
    cells: Ints
    heat: Ints  # positions in each of `cells`


def find_hotspots(
    xy: ArrayLike,
    times: ArrayLike,
    vessels: ArrayLike,
    settings: Settings = _DEFAULTS,
    start: float | None = None,
) -> Period:
    """Treat all the positions (metres, seconds) as one period. No speed filter is applied."""
    points, seconds = np.asarray(xy, float), np.asarray(times, float)
    vessel = np.unique(vessels, return_inverse=True)[1]
    if not len(points) or points.shape != (len(seconds), 2) or len(vessel) != len(seconds):
        raise ValueError("give one or more positions, each with an x, a y, a time and a vessel")
    if not (np.isfinite(points).all() and np.isfinite(seconds).all()):
        raise ValueError("positions and times must be finite")
    start = float(seconds.min()) if start is None else start
    blocks = ((seconds - start) // settings.block).astype(np.int64)
    cells = cells_of(points, settings.cell)
    selection = select_revisits(cells, blocks, settings.confidence)
    places, place, heat = np.unique(cells, return_inverse=True, return_counts=True)
    labels = _label_places(points[selection.rows], place[selection.rows], len(places), settings)
    hotspots = []
    label_of_row = labels[place]
    for label in np.unique(labels[labels >= 0]):
        inside = label_of_row == label
        visits = np.unique(blocks[inside] * len(vessel) + vessel[inside])
        n_vessels, area = len(np.unique(vessel[inside])), places[labels == label]
        hotspots.append(Hotspot(area, int(inside.sum()), len(visits), n_vessels))
    hotspots.sort(key=lambda hotspot: -hotspot.visits)
    return Period(start, hotspots, selection, places, heat)


def hotspots_by_period(traces: Traces, settings: Settings = _DEFAULTS) -> Iterator[Period]:
    """Search each period that has positions at a working speed, holding one at a time."""
    traces.check_pace(settings.period, "--period")
    for window in traces.windows(settings.period):
        if (kept := settings.working(window.speeds)).any():
            fixes = window.xy[kept], window.times[kept], window.vehicles[kept]
            yield find_hotspots(*fixes, settings, window.start)


def _label_places(xy: Floats, place: Ints, count: int, settings: Settings) -> Ints:
    """Cluster each cell's revisits as one weighted point, so that hotspots never overlap."""
    labels = np.full(count, -1)
    if len(xy):
        chosen, member, weights = np.unique(place, return_inverse=True, return_counts=True)
        means = np.column_stack([np.bincount(member, axis) / weights for axis in xy.T])
        labels[chosen] = GROUPINGS[settings.method](means, weights)
    return labels
