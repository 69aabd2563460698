"""The latest rows of a stream, against which a summary can be checked."""

import numpy as np

from chameleon.runtime.arrays import Floats

_MOST_ROWS, _MOST_VALUES = 2000, 100_000


class RecentRows:
    def __init__(self, n_features: int) -> None:
        self.n_features, self._added = n_features, 0
        self._ring = np.zeros((max(min(_MOST_ROWS, _MOST_VALUES // n_features), 1), n_features))

    def add(self, points: Floats) -> None:
        kept = points[-len(self._ring) :]
        start = self._added % len(self._ring)
        head = min(len(kept), len(self._ring) - start)
        self._ring[start : start + head] = kept[:head]
        self._ring[: len(kept) - head] = kept[head:]
        self._added += len(kept)

    def latest(self, most: int = _MOST_ROWS) -> Floats:
        """Oldest first."""
        count = min(most, self._added, len(self._ring))
        return self._ring.take(range(self._added - count, self._added), axis=0, mode="wrap")
