"""The clusters of a past stretch of a stream."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from chameleon.metrics import cluster_count
from chameleon.runtime.arrays import Floats, Ints
from streaming.macro.clustering import Clustering
from streaming.summaries.micro_clusters import MicroClusters


@dataclass(frozen=True, eq=False)
class PastClusters:
    """The points that arrived after `start`, up to `end`. Later learning does not change it.

    Its members mean what the stream's do, but its clusters are numbered on their own.
    """

    micro_clusters_: MicroClusters = field(repr=False)
    start: float
    end: float
    _run_macro: Callable[[], Clustering] = field(repr=False)
    _checked: Callable[[Any], Floats] = field(repr=False)

    @property
    def micro_labels_(self) -> Ints:
        return self._clustering.labels.copy()

    @property
    def n_clusters_(self) -> int:
        return cluster_count(self._clustering.labels)

    def predict(self, X: Any, metric: Any = None) -> Ints:
        return self.assign(X, metric)[1]

    def assign(self, X: Any, metric: Any = None) -> tuple[Ints, Ints]:
        return self._clustering.assign(self._checked(X), metric)

    @cached_property
    def _clustering(self) -> Clustering:
        return self._run_macro()
