"""Numbers the distinct labels of a window."""

import numpy as np

from chameleon.runtime.arrays import Ints

_SLOTS_PER_LABEL = 8  # with a wider range of values than this, sorting is quicker than counting


def numbered(labels: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct labels in order, each label's position among them, and their counts."""
    least = int(labels.min()) if len(labels) else 0
    if not len(labels) or int(labels.max()) - least > _SLOTS_PER_LABEL * len(labels):
        return np.unique(labels, return_inverse=True, return_counts=True)
    slots = labels.astype(np.int64, copy=False) - least
    counts = np.bincount(slots)
    used, positions = np.flatnonzero(counts > 0), np.empty(len(counts), np.int64)
    positions[used] = np.arange(len(used))
    return used + least, positions[slots], counts[used]
