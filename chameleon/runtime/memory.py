"""Spares fits the cost of asking the system again for memory that they have just freed."""

from functools import cache

import numpy as np

_JUST_UNDER_THE_LIMIT = 31 << 20  # bytes


@cache
def keep_freed_memory() -> None:
    """Free one large block, never touched.

    glibc then serves blocks up to that size from its heap, and keeps twice as much for reuse: see
    the dynamic M_MMAP_THRESHOLD in mallopt(3). Page faults otherwise take a seventh of a fit.
    """
    np.empty(_JUST_UNDER_THE_LIMIT, np.uint8)
