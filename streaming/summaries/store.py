"""The statistics of micro-clusters, in arrays of fixed size.

Each keeps its centre and its scatter about that centre, never raw sums of squares, so far-off
coordinates cost no precision. Fading is lazy: a row notes the *clock*, the number of half-lives
since the stream began, at which it was last brought up to date.
"""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.parameters import check_count
from streaming.summaries.micro_clusters import MicroClusters

# Columns of `moments`. SCATTER sums weighted squared distances; BORN and FADED are clocks.
WEIGHT, SCATTER, FADED, BORN, MEAN_TIME, TIME_SCATTER, MOMENTS = range(7)
# Entries of `counts`. No slot from SPAN on has ever been used.
LIVE, SPAN, NEXT_ID = range(3)
FREE = -1  # the id of an empty slot
_MOST_VALUES = 50_000_000  # micro-clusters times features


class Store(NamedTuple):
    """One slot for each micro-cluster, and a last one, `incoming`, for what is being added."""

    centres: Floats
    moments: Floats
    ids: Ints
    vacated: Ints  # a stack of the empty slots below SPAN
    counts: Ints


def most_micro_clusters(n_features: int) -> int:
    return _MOST_VALUES // max(n_features, 10)


def checked_store(count: int, n_features: int) -> Store:
    check_count("max_micro_clusters", count)
    most = most_micro_clusters(n_features)
    if not 3 <= count <= most:
        raise ValueError(f"{n_features} features allow 3 to {most} micro-clusters; got {count}")
    return new_store(int(count), n_features)


def new_store(capacity: int, n_features: int) -> Store:
    return Store(
        centres=np.zeros((capacity + 1, n_features)),
        moments=np.zeros((capacity + 1, MOMENTS)),
        ids=np.full(capacity, FREE),
        vacated=np.zeros(capacity, np.int64),
        counts=np.zeros(3, np.int64),
    )


def live_slots(store: Store) -> Ints:
    return np.flatnonzero(store.ids != FREE)


def by_id(store: Store, slots: Ints) -> Ints:
    return slots[np.argsort(store.ids[slots])]


def faded_moments(store: Store, slots: Ints, clock: float) -> Floats:
    """A copy of the slots' moments as they stand at `clock`."""
    moments = store.moments[slots]
    moments[:, [WEIGHT, SCATTER, TIME_SCATTER]] *= np.exp2(moments[:, [FADED]] - clock)
    moments[:, FADED] = clock
    return moments


def faded_weights(store: Store, slots: Ints, clock: float) -> Floats:
    return store.moments[slots, WEIGHT] * np.exp2(store.moments[slots, FADED] - clock)


def micro_clusters(store: Store, slots: Ints, clock: float) -> MicroClusters:
    radii = np.sqrt(store.moments[slots, SCATTER] / store.moments[slots, WEIGHT])
    weights = faded_weights(store, slots, clock)
    return MicroClusters(store.centres[slots], weights, radii, store.ids[slots])


@lean_kernel
def stage_point(store: Store, points: Floats, row: int, time: float, clock: float) -> int:
    """Make a point the incoming micro-cluster, and return that slot."""
    incoming = len(store.ids)
    for i in range(points.shape[1]):
        store.centres[incoming, i] = points[row, i]
    moments = store.moments
    moments[incoming, WEIGHT], moments[incoming, SCATTER] = 1.0, 0.0
    moments[incoming, FADED], moments[incoming, BORN] = clock, clock
    moments[incoming, MEAN_TIME], moments[incoming, TIME_SCATTER] = time, 0.0
    return incoming


@lean_kernel
def fading(store: Store, slot: int, clock: float) -> float:
    """The factor that brings a slot's weight and scatters up to `clock`."""
    return np.exp2(store.moments[slot, FADED] - clock)


@lean_kernel
def squared_distance(store: Store, a: int, b: int) -> float:
    total = 0.0
    for i in range(store.centres.shape[1]):
        total += (store.centres[a, i] - store.centres[b, i]) ** 2
    return total


@lean_kernel
def joint_squared_radius(store: Store, slot: int, other: int) -> float:
    """What `absorb` would make of the slot's squared radius. Nothing changes."""
    moments, factor = store.moments, fading(store, slot, store.moments[other, FADED])
    own, added = factor * moments[slot, WEIGHT], moments[other, WEIGHT]
    between = own * added / (own + added) * squared_distance(store, slot, other)
    return (factor * moments[slot, SCATTER] + moments[other, SCATTER] + between) / (own + added)


@lean_kernel
def absorb(store: Store, slot: int, other: int) -> None:
    """Fade a slot to the clock of `other`, which must not be earlier, and add `other` to it."""
    moments, factor = store.moments, fading(store, slot, store.moments[other, FADED])
    own = factor * moments[slot, WEIGHT]
    share = moments[other, WEIGHT] / (own + moments[other, WEIGHT])
    delay = moments[other, MEAN_TIME] - moments[slot, MEAN_TIME]
    for column, gap in ((SCATTER, squared_distance(store, slot, other)), (TIME_SCATTER, delay**2)):
        moments[slot, column] = (
            factor * moments[slot, column] + moments[other, column] + own * share * gap
        )
    moments[slot, MEAN_TIME] += share * delay
    moments[slot, WEIGHT] = own + moments[other, WEIGHT]
    moments[slot, FADED] = moments[other, FADED]
    for i in range(store.centres.shape[1]):
        store.centres[slot, i] += share * (store.centres[other, i] - store.centres[slot, i])


@lean_kernel
def fade(store: Store, slot: int, clock: float) -> None:
    """Bring a slot up to `clock`. Its weight never quite reaches zero."""
    moments = store.moments
    factor = max(fading(store, slot, clock), 1e-100 / max(moments[slot, WEIGHT], 1e-100))
    for column in (WEIGHT, SCATTER, TIME_SCATTER):
        moments[slot, column] *= factor
    moments[slot, FADED] = clock


@lean_kernel
def open_slot(store: Store, source: int) -> int:
    """Copy a slot into an empty one, under a new id. The store must not be full."""
    counts = store.counts
    if counts[LIVE] == counts[SPAN]:
        slot = counts[SPAN]
        counts[SPAN] += 1
    else:
        slot = store.vacated[counts[SPAN] - counts[LIVE] - 1]
    store.ids[slot] = counts[NEXT_ID]
    counts[LIVE] += 1
    counts[NEXT_ID] += 1
    for i in range(store.centres.shape[1]):
        store.centres[slot, i] = store.centres[source, i]
    for column in range(MOMENTS):
        store.moments[slot, column] = store.moments[source, column]
    return slot


@lean_kernel
def close_slot(store: Store, slot: int) -> None:
    store.ids[slot] = FREE
    store.vacated[store.counts[SPAN] - store.counts[LIVE]] = slot
    store.counts[LIVE] -= 1
