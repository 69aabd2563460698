"""The clusters of a past stretch of a stream."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from streaming.macro.clustering import Clustering, macro_settings
from streaming.macro.step import macro_labels
from streaming.summaries.micro_clusters import MicroClusters


@dataclass(frozen=True, eq=False)
class PastClusters:
    """The points that arrived after `start`, up to `end`. Later learning does not change it.

    Its members mean what the stream's do, but its clusters are numbered on their own.
    """

    micro_clusters_: MicroClusters = field(repr=False)
    start: float
    end: float
    _macro: Any = field(repr=False)
    _metric: str = field(repr=False)
    _resolution: float = field(repr=False)
    _checked: Callable[[Any], Floats] = field(repr=False)

    @property
    def micro_labels_(self) -> Ints:
        return self._clustering.labels.copy()

    @property
    def n_clusters_(self) -> int:
        return len(np.setdiff1d(self._clustering.labels, -1))

    def predict(self, X: Any, metric: Any = None) -> Ints:
        return self.assign(X, metric)[1]

    def assign(self, X: Any, metric: Any = None) -> tuple[Ints, Ints]:
        points = self._checked(X)
        if not len(self.micro_clusters_.ids):
            return np.full(len(points), -1), np.full(len(points), -1)
        return self._clustering.assign(points, metric or self._metric)

    @cached_property
    def _clustering(self) -> Clustering:
        micro, resolution = self.micro_clusters_, self._resolution
        labels = macro_labels(self._macro, micro, resolution, self._metric)
        return Clustering(micro, labels, resolution, 0, 0, macro_settings(self._macro))
