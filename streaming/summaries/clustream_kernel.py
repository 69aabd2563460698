"""CluStream's inner loop: absorb a point, or make room for it by a deletion or a merge.

The closest pair is found lazily. Each slot notes its nearest neighbour and their separation, and
loses the note when it moves. Of any pair, the slot with the later note has a key no greater than
their separation, so the least key, if it still holds, belongs to the closest pair.
"""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.tournament import WINNER, least, new_tournament, set_key
from streaming.summaries.id_lists import IdLists, forget, hand_over
from streaming.summaries.locator import Locator, add, moved, nearest, remove
from streaming.summaries.slot_pairs import merge_pair, separation
from streaming.summaries.store import (
    LIVE,
    MEAN_TIME,
    SCATTER,
    TIME_SCATTER,
    WEIGHT,
    Store,
    absorb,
    close_slot,
    open_slot,
    squared_distance,
    stage_point,
)

RECENT_POINTS = 20  # a relevance stamp estimates the mean time of this many latest points
_KIND = 0  # the locator holds one set of centres here
_UNKNOWN = -1.0  # below every separation


class Rankings(NamedTuple):
    stamps: Floats  # a tournament of relevance stamps
    widths: Floats  # a tournament of squared radii, negated so that the widest wins
    separations: Floats  # a tournament of the separations from `neighbours`, as last noted
    neighbours: Ints


class State(NamedTuple):
    store: Store
    locator: Locator
    rankings: Rankings
    lists: IdLists


def new_rankings(store: Store) -> Rankings:
    stamps, widths, separations = (new_tournament(len(store.ids)) for _ in range(3))
    return Rankings(stamps, widths, separations, np.zeros(len(store.ids), np.int64))


@lean_kernel
def learn(state: State, factor: float, stale_after: float, points: Floats, times: Floats) -> None:
    for row in range(len(points)):
        incoming = stage_point(state.store, points, row, times[row], 0.0)
        slot = _nearest(state, incoming)
        if slot >= 0 and _reaches(state, slot, incoming, factor):
            absorb(state.store, slot, incoming)
            _changed(state, slot)
        else:
            admit(state, slot, times[row] - stale_after)


@lean_kernel
def admit(state: State, neighbour: int, stale_before: float) -> None:
    """Open a micro-cluster for the incoming slot. `neighbour` is its nearest, or -1 if unknown."""
    store, locator, rankings, lists = state
    incoming = len(store.ids)
    gap = separation(store, incoming, neighbour, locator.manhattan) if neighbour >= 0 else _UNKNOWN
    if store.counts[LIVE] == len(store.ids):
        stalest, stamp = least(rankings.stamps)
        if stamp < stale_before:
            remove(locator, stalest)
            close_slot(store, stalest)
            forget(lists, stalest)
        else:
            a, b = _closest_pair(state)
            kept, closed = merge_pair(store, a, b, 0.0)
            remove(locator, closed)
            hand_over(lists, closed, kept)
            _changed(state, kept)
    slot = open_slot(store, incoming)  # the one just closed, if any, so its old keys go here
    add(locator, store, slot, int(_KIND))
    forget(lists, slot)
    rank(store, rankings, slot)
    rankings.neighbours[slot] = neighbour
    set_key(rankings.separations, slot, gap)


@lean_kernel
def rank(store: Store, rankings: Rankings, slot: int) -> None:
    """Enter a slot's radius, and its relevance stamp as if its points had come at an even pace."""
    weight, stamp = store.moments[slot, WEIGHT], store.moments[slot, MEAN_TIME]
    if weight > RECENT_POINTS:
        half_span = np.sqrt(3 * store.moments[slot, TIME_SCATTER] / weight)
        stamp += half_span * (1 - RECENT_POINTS / weight)
    set_key(rankings.stamps, slot, stamp)
    set_key(rankings.widths, slot, -store.moments[slot, SCATTER] / weight)


@lean_kernel
def _reaches(state: State, slot: int, point: int, radius_factor: float) -> bool:
    store, locator, rankings, _ = state
    squared, weight = squared_distance(store, slot, point), store.moments[slot, WEIGHT]
    if store.counts[LIVE] < len(store.ids):
        return squared == 0  # early singletons are far apart, and would reach across clusters
    if weight > 1:
        return squared * weight <= radius_factor**2 * store.moments[slot, SCATTER]
    # Alone in a new region, a singleton would otherwise join two new clusters for good.
    if squared > radius_factor**2 * -rankings.widths[WINNER]:
        return False
    reach = separation(store, slot, _nearest(state, slot), locator.manhattan)
    return separation(store, slot, point, locator.manhattan) <= reach


@lean_kernel
def _changed(state: State, slot: int) -> None:
    moved(state.locator, state.store, slot)
    rank(state.store, state.rankings, slot)
    set_key(state.rankings.separations, slot, _UNKNOWN)


@lean_kernel
def _closest_pair(state: State) -> tuple[int, int]:
    store, locator, rankings, _ = state
    while True:
        slot, noted = least(rankings.separations)
        other = rankings.neighbours[slot]
        known = noted != _UNKNOWN and other != slot
        if known and separation(store, slot, other, locator.manhattan) == noted:
            return slot, other
        other = rankings.neighbours[slot] = _nearest(state, slot)
        set_key(rankings.separations, slot, separation(store, slot, other, locator.manhattan))


@lean_kernel
def _nearest(state: State, slot: int) -> int:
    return nearest(state.locator, state.store, slot, int(_KIND))
