"""From positions to ranked hotspots, for one period or for each period of a record."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chameleon.runtime.arrays import Floats, Ints
from streaming.trajectories.hotspots.grid import cells_of
from streaming.trajectories.hotspots.grouping import GROUPINGS
from streaming.trajectories.hotspots.peaks import areas_around_peaks
from streaming.trajectories.hotspots.selection import (
    Selection,
    are_revisits,
    fitting_cell,
    select_revisits,
)
from streaming.trajectories.hotspots.settings import Settings
from streaming.trajectories.reading import Traces

_DEFAULTS = Settings()


class Hotspot(NamedTuple):
    """An area, and what it held over the whole period.

    Attributes
    ----------
    cells : ndarray
        The keys of its grid cells.
    positions : int
        The positions in them.
    visits : int
        Distinct pairs of a vessel and a block, so that a fast logger counts no more.
    vessels : int
        Distinct vessels.
    """

    cells: Ints
    positions: int
    visits: int
    vessels: int


class Period(NamedTuple):
    """One period's hotspots, the most visited first, and the heat map of its positions.

    Attributes
    ----------
    start : float
        In seconds.
    hotspots : list of Hotspot
        The most visited first.
    selection : Selection
        The revisits that the published stopping rule picked.
    cells : ndarray
        The keys of the grid cells that hold positions.
    heat : ndarray
        The positions in each of `cells`.
    cell : float
        The side of a cell, in metres.
    """

    start: float
    hotspots: list[Hotspot]
    selection: Selection
    cells: Ints
    heat: Ints
    cell: float


def find_hotspots(
    xy: ArrayLike,
    times: ArrayLike,
    vessels: ArrayLike,
    settings: Settings = _DEFAULTS,
    start: float | None = None,
) -> Period:
    """Treat all the positions as one period. No speed filter is applied.

    Parameters
    ----------
    xy : array-like of shape (n_positions, 2)
        Metres.
    times : array-like of shape (n_positions,)
        Seconds.
    vessels : array-like of shape (n_positions,)
        Each position's vessel, by name or number.
    start : float, optional
        The time from which blocks are counted; by default the earliest.
    """
    points, seconds = np.asarray(xy, float), np.asarray(times, float)
    vessel = np.unique(vessels, return_inverse=True)[1]
    if not len(points) or points.shape != (len(seconds), 2) or len(vessel) != len(seconds):
        raise ValueError("give one or more positions, each with an x, a y, a time and a vessel")
    if not (np.isfinite(points).all() and np.isfinite(seconds).all()):
        raise ValueError("positions and times must be finite")
    start = float(seconds.min()) if start is None else start
    blocks = ((seconds - start) // settings.block).astype(np.int64)
    size = settings.cell or fitting_cell(points, blocks)
    cells = cells_of(points, size)
    selection = select_revisits(cells, blocks, settings.confidence)
    places, place, heat = np.unique(cells, return_inverse=True, return_counts=True)
    visit = np.unique(blocks * len(vessel) + vessel, return_inverse=True)[1]
    published = settings.method == "kmeans"
    # Stopping early would miss the places that are only used late in the period.
    rows = selection.rows if published else np.flatnonzero(are_revisits(cells, blocks))
    labels = _label_places(points[rows], place[rows], len(places), settings)
    if not published:
        labels = areas_around_peaks(places, _count_distinct(visit, place), labels)
    hotspots = _describe(places, labels, place, visit, vessel)
    hotspots.sort(key=lambda hotspot: -hotspot.visits)
    return Period(start, hotspots, selection, places, heat, size)


def hotspots_by_period(traces: Traces, settings: Settings = _DEFAULTS) -> Iterator[Period]:
    """Search each period that has positions at a working speed, holding one at a time.

    Yields
    ------
    Period
        In time order.
    """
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


def _describe(places: Ints, labels: Ints, place: Ints, visit: Ints, vessel: Ints) -> list[Hotspot]:
    """A hotspot for each label of `places`. The other arrays have a value for each position."""
    numbers, area = np.unique(labels, return_inverse=True)
    members = np.split(places[np.argsort(area, kind="stable")], np.bincount(area).cumsum()[:-1])
    held = area[place]
    counts = np.bincount(held), _count_distinct(visit, held), _count_distinct(vessel, held)
    return [
        Hotspot(members[index], *(int(count[index]) for count in counts))
        for index in np.flatnonzero(numbers >= 0)
    ]


def _count_distinct(values: Ints, groups: Ints) -> Ints:
    stride = values.max() + 1
    return np.bincount(np.unique(groups * stride + values) // stride)
