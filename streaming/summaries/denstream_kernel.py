"""DenStream's inner loop: insertion, pruning, the automatic radius and coarsening at the bound."""

from typing import Any, NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats
from chameleon.runtime.kernels import kernel, lean_kernel
from streaming.summaries.locator import Locator, add, moved, nearest, remove
from streaming.summaries.store import (
    BORN,
    FADED,
    FREE,
    LIVE,
    SPAN,
    WEIGHT,
    Store,
    absorb,
    close_slot,
    fade,
    fading,
    joint_squared_radius,
    open_slot,
    squared_distance,
    stage_point,
)

POTENTIAL, OUTLIER = range(2)
_STATUS = ("epsilon", "next_pruning", "adjustments", "far_off", "least_far_off")
STATUS = np.dtype([(name, np.float64) for name in _STATUS])  # one record, which kernels change
_COARSENING, _KEPT_SHARE = 1.25, 0.8  # at the bound, epsilon grows until this share is left
_FAR_OFF_RATIO, _FAR_OFF_POINTS = 10.0, 24  # this many in a row, and epsilon jumps
_SLOWEST_ADJUSTMENT = 0.01  # of log epsilon, by one point
FILLED_SHARE = 0.75  # of the room; the automatic radius opens ever fewer as this nears
_COMPANY = 8.0  # in epsilons, from a potential micro-cluster
_LIGHTEST = 0.25  # by company, a micro-cluster is kept down to this weight


class Rules(NamedTuple):
    epsilon: float  # as the user fixed it, or 0
    opening_share: float  # if not fixed: the share of points that should open one, given room
    potential_weight: float
    by_company: bool  # whether a light micro-cluster counts too, unless it is alone
    pruning_period: float  # in half-lives


@lean_kernel
def learn(
    store: Store,
    locator: Locator,
    status: Any,
    rules: Rules,
    points: Floats,
    times: Floats,
    clocks: Floats,
) -> None:
    for row in range(len(points)):
        if clocks[row] >= status.next_pruning:
            prune(store, locator, status, rules, clocks[row])
        incoming = stage_point(store, points, row, times[row], clocks[row])
        opened, squared_radius = place(store, locator, status, rules, incoming, clocks[row])
        if rules.epsilon == 0 and 0 < squared_radius < np.inf:
            room = max(1 - store.counts[LIVE] / (FILLED_SHARE * len(store.ids)), 0.0)
            _adjust_epsilon(status, opened - room * rules.opening_share, squared_radius)


@lean_kernel
def place(
    store: Store, locator: Locator, status: Any, rules: Rules, incoming: int, clock: float
) -> tuple[bool, float]:
    """Add the incoming slot; return whether it stayed alone, and the least squared radius tried."""
    least, slot, squared_gap = np.inf, -1, np.inf  # the gap is to the nearest potential one
    for kind in range(2):
        slot = nearest(locator, store, incoming, kind)
        if slot >= 0:
            least = min(least, _needed(store, rules, slot, incoming))
            if least <= status.epsilon**2:
                _grow(store, locator, rules, slot, incoming)
                return False, least
            if kind == POTENTIAL:
                squared_gap = squared_distance(store, slot, incoming)
    counts = store.moments[incoming, WEIGHT] >= rules.potential_weight
    if rules.by_company:
        # Two outliers that are clearly nearer to each other than to the rest both count.
        is_pair = slot >= 0 and 2 * squared_distance(store, slot, incoming) < squared_gap
        counts = counts or is_pair or squared_gap <= (_COMPANY * status.epsilon) ** 2
        if is_pair:
            _promote(store, locator, slot)
    if store.counts[LIVE] == len(store.ids):
        _coarsen(store, locator, status, rules, clock)
    add(locator, store, open_slot(store, incoming), int(POTENTIAL if counts else OUTLIER))
    return True, least


@lean_kernel
def _needed(store: Store, rules: Rules, slot: int, other: int) -> float:
    """The squared epsilon under which the slot would take in the other."""
    needed = joint_squared_radius(store, slot, other)
    if rules.epsilon:
        return needed
    # A heavy one could take in anything before its radius showed it, so no point may add more
    # scatter than the second of a pair does.
    own = store.moments[slot, WEIGHT] * fading(store, slot, store.moments[other, FADED])
    return max(needed, squared_distance(store, slot, other) * own / (own + 1) / 2)


@lean_kernel
def _promote(store: Store, locator: Locator, slot: int) -> None:
    remove(locator, slot)
    add(locator, store, slot, int(POTENTIAL))


@lean_kernel
def _grow(store: Store, locator: Locator, rules: Rules, slot: int, other: int) -> None:
    absorb(store, slot, other)
    if locator.kinds[slot] == OUTLIER and store.moments[slot, WEIGHT] >= rules.potential_weight:
        _promote(store, locator, slot)
    else:
        moved(locator, store, slot)


@kernel
def prune(store: Store, locator: Locator, status: Any, rules: Rules, clock: float) -> None:
    """Drop the potentials that have grown light, and the outliers that have not kept up."""
    period = rules.pruning_period
    for slot in range(store.counts[SPAN]):
        if store.ids[slot] != FREE:
            least = _LIGHTEST if rules.by_company else rules.potential_weight
            if locator.kinds[slot] == OUTLIER and not rules.by_company:
                age = clock - store.moments[slot, BORN]
                least = (np.exp2(-age - period) - 1) / (np.exp2(-period) - 1)
            if store.moments[slot, WEIGHT] * fading(store, slot, clock) < least:
                remove(locator, slot)
                close_slot(store, slot)
    status.next_pruning = (np.floor(clock / period) + 1) * period
    if rules.epsilon and 2 * store.counts[LIVE] < len(store.ids):
        status.epsilon = max(rules.epsilon, status.epsilon / _COARSENING)


@lean_kernel
def _adjust_epsilon(status: Any, excess: float, squared_radius: float) -> None:
    """Track the radius at which the wanted share of points opens a micro-cluster."""
    status.adjustments += 1
    step = max(1 / np.sqrt(status.adjustments), _SLOWEST_ADJUSTMENT)
    if status.epsilon == 0:
        status.epsilon = np.sqrt(squared_radius) / 10
    status.epsilon *= 1 + step * excess

    # Small steps would take thousands of points to cross orders of magnitude.
    miss = np.log(squared_radius) / 2 - np.log(status.epsilon)
    if abs(miss) < np.log(_FAR_OFF_RATIO) or miss * status.least_far_off < 0:
        status.far_off = status.least_far_off = 0
        return
    if status.far_off == 0 or abs(miss) < abs(status.least_far_off):
        status.least_far_off = miss
    status.far_off += 1
    if status.far_off == _FAR_OFF_POINTS:
        status.epsilon *= np.exp(status.least_far_off) / 2
        status.far_off = status.least_far_off = 0


@kernel
def _coarsen(store: Store, locator: Locator, status: Any, rules: Rules, clock: float) -> None:
    """Widen epsilon and merge nearest neighbours under it, until there is room again."""
    for slot in range(store.counts[SPAN]):
        fade(store, slot, clock)
    most = int(_KEPT_SHARE * len(store.ids))
    while True:
        least_refused = np.inf
        for slot in range(store.counts[SPAN]):
            for kind in range(2):
                other = nearest(locator, store, slot, kind) if store.ids[slot] != FREE else -1
                if other < 0:
                    continue
                squared_radius = joint_squared_radius(store, other, slot)
                if squared_radius > status.epsilon**2:
                    least_refused = min(least_refused, squared_radius)
                    continue
                heavier = store.moments[slot, WEIGHT] > store.moments[other, WEIGHT]
                kept, dropped = (slot, other) if heavier else (other, slot)
                remove(locator, dropped)
                close_slot(store, dropped)
                _grow(store, locator, rules, kept, dropped)
                if store.counts[LIVE] <= most:
                    return
        needed = np.sqrt(least_refused) if least_refused < np.inf else 0.0
        status.epsilon = _COARSENING * max(status.epsilon, needed)
