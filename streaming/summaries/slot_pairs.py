"""What CluStream and ClusTree do with two slots of the store: compare them, and merge them."""

from chameleon.runtime.kernels import lean_kernel
from streaming.summaries.store import WEIGHT, Store, absorb, close_slot, fade, squared_distance


@lean_kernel
def separation(store: Store, a: int, b: int, manhattan: bool) -> float:
    """Orders pairs as the metric does: the Manhattan distance, or the Euclidean one squared."""
    if not manhattan:
        return squared_distance(store, a, b)
    total = 0.0
    for i in range(store.centres.shape[1]):
        total += abs(store.centres[a, i] - store.centres[b, i])
    return total


@lean_kernel
def merge_pair(store: Store, a: int, b: int, clock: float) -> tuple[int, int]:
    """Merge two slots into the heavier, or else the older. Return the kept and the closed one."""
    fade(store, a, clock)
    fade(store, b, clock)
    lead = store.moments[a, WEIGHT] - store.moments[b, WEIGHT]
    kept, closed = (a, b) if lead > 0 or (lead == 0 and store.ids[a] < store.ids[b]) else (b, a)
    absorb(store, kept, closed)
    close_slot(store, closed)
    return kept, closed
