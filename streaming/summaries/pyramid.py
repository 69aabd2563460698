"""CluStream's pyramidal snapshots, and the subtraction of one from another."""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from streaming.summaries.id_lists import NONE, new_id_lists, note_heirs, restart
from streaming.summaries.micro_clusters import MicroClusters
from streaming.summaries.store import SCATTER, WEIGHT, Store

MOST_ORDERS = 32  # more snapshots than this many orders would hold are never kept
LAST_TIME, NEXT_TIME, EXPIRY = range(3)


class Snapshot(NamedTuple):
    """The store, slot by slot, as it stood between two points."""

    centres: Floats
    weights: Floats
    scatters: Floats
    ids: Ints
    heirs: Ints  # the row of the next snapshot that each row has become part of, or NONE
    dates: Floats  # the times of those two points, and the tick at which it is discarded


class Pyramid:
    """Keeps the snapshots at the last `base` + 1 multiples of each power of `base`, in ticks.

    The first snapshot, of the empty store, stays for good.
    """

    def __init__(self, store: Store, base: int) -> None:
        self.store, self.base = store, base
        self.lists = new_id_lists(len(store.ids))
        self.snapshots = [self._copy_store(-np.inf, np.inf, np.inf)]

    def note_start(self, time: float) -> None:
        """The stream had begun by this time."""
        dates = self.snapshots[0].dates
        dates[NEXT_TIME] = min(dates[NEXT_TIME], time)

    def take(self, last_time: float, next_time: float, first_tick: int, last_tick: int) -> None:
        """Take one snapshot for all the ticks, counted from 1, that fell between two points."""
        self._append(last_time, next_time, self._expiry(first_tick, last_tick))
        for at in range(len(self.snapshots) - 2, 0, -1):
            if self.snapshots[at].dates[EXPIRY] <= last_tick:
                self._discard(at)
        if len(self.snapshots) > MOST_ORDERS * (self.base + 1):
            self._discard(1)

    def seal(self, now: float) -> None:
        """Make all that has been learned one indivisible period."""
        del self.snapshots[1:]
        self._append(now, now, np.inf)

    def between(self, start: float, end: float, now: float) -> tuple[MicroClusters, float, float]:
        """What arrived between the snapshots nearest to two times, and those snapshots' times."""
        *earlier, latest = self.snapshots
        latest = latest._replace(heirs=np.full_like(latest.heirs, NONE))
        note_heirs(self.lists, latest.heirs)
        chain = [*earlier, latest, self._copy_store(now, np.inf, np.inf)]
        dates = np.array([snapshot.dates for snapshot in chain])
        last = _nearest_in_time(dates, end)
        first = _nearest_in_time(dates[:last], start) if last else 0
        heirs = np.arange(len(latest.heirs))
        for snapshot in chain[first:last]:
            heirs = _passed_on(heirs, snapshot.heirs)
        micro = _difference(chain[last], chain[first], heirs)
        return micro, float(dates[first, LAST_TIME]), float(dates[last, LAST_TIME])

    def arrays(self) -> dict[str, Floats]:
        columns = zip(Snapshot._fields, zip(*self.snapshots, strict=True), strict=True)
        return {f"snapshot_{name}": np.stack(column) for name, column in columns}

    def restore(self, arrays: dict[str, Floats]) -> None:
        columns = [arrays[f"snapshot_{name}"] for name in Snapshot._fields]
        for column, model in zip(columns, self.snapshots[0], strict=True):
            if column.shape[1:] != model.shape or column.dtype != model.dtype or not len(column):
                raise ValueError("the snapshots do not match the settings")
        rows = zip(*columns, strict=True)
        self.snapshots = [Snapshot(*(array.copy() for array in row)) for row in rows]

    def _expiry(self, first_tick: int, last_tick: int) -> float:
        expiry, step = 0, 1
        while (multiple := last_tick - last_tick % step) >= first_tick:
            expiry = max(expiry, multiple + (self.base + 1) * step)
            step *= self.base
        return float(expiry)

    def _append(self, last_time: float, next_time: float, expiry: float) -> None:
        note_heirs(self.lists, self.snapshots[-1].heirs)
        restart(self.lists)
        self.snapshots.append(self._copy_store(last_time, next_time, expiry))

    def _discard(self, at: int) -> None:
        heirs = self.snapshots[at - 1].heirs
        heirs[:] = _passed_on(heirs, self.snapshots.pop(at).heirs)

    def _copy_store(self, *dates: float) -> Snapshot:
        store = self.store
        return Snapshot(
            store.centres[:-1].copy(),
            store.moments[:-1, WEIGHT].copy(),
            store.moments[:-1, SCATTER].copy(),
            store.ids.copy(),
            np.full(len(store.ids), NONE),
            np.array(dates),
        )


def _passed_on(heirs: Ints, next_heirs: Ints) -> Ints:
    return np.where(heirs == NONE, NONE, next_heirs[heirs])


def _nearest_in_time(dates: Floats, time: float) -> int:
    """The latest of the snapshots that are nearest to a time."""
    misses = np.maximum(dates[:, LAST_TIME] - time, time - dates[:, NEXT_TIME]).clip(min=0)
    return int(np.flatnonzero(misses == misses.min())[-1])


def _difference(later: Snapshot, earlier: Snapshot, heirs: Ints) -> MicroClusters:
    """Subtract about each later centre, so that far-off coordinates cost no precision."""
    rows = np.flatnonzero(heirs != NONE)
    targets, old_weights = heirs[rows], earlier.weights[rows]
    offsets = earlier.centres[rows] - later.centres[targets]
    weights, scatters = later.weights.copy(), later.scatters.copy()
    pulls = np.zeros_like(later.centres)
    np.subtract.at(weights, targets, old_weights)
    np.subtract.at(pulls, targets, old_weights[:, None] * offsets)
    np.subtract.at(scatters, targets, earlier.scatters[rows] + old_weights * (offsets**2).sum(1))
    left = np.flatnonzero(weights > 0)  # weights are whole numbers, so this is exact
    left = left[np.argsort(later.ids[left])]
    shifts = pulls[left] / weights[left, None]
    radii = np.sqrt((scatters[left] / weights[left] - (shifts**2).sum(1)).clip(min=0))
    return MicroClusters(later.centres[left] + shifts, weights[left], radii, later.ids[left])
