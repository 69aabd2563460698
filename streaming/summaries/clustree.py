"""ClusTree (Kranen, Assent, Baldauf and Seidl, 2011)."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.parameters import check_count
from streaming.base import StreamClusterer
from streaming.summaries import clustree_kernel as kernel
from streaming.summaries.clustree_nodes import HEIGHT, NONE, new_tree
from streaming.summaries.store import (
    FADED,
    by_id,
    faded_moments,
    faded_weights,
    live_slots,
    most_micro_clusters,
)
from streaming.summaries.thread_lock import locked
from streaming.summaries.timeline import HalfLife, Timeline


@dataclass(eq=False, repr=False)
class ClusTree(StreamClusterer):
    """Summarises a stream in a balanced tree, spending no more on a point than its budget.

    Parameters
    ----------
    macro : clusterer, optional
        Clusters the micro-clusters, as for `DenStream`.
    half_life : float, timedelta or "auto"
        The age at which a point weighs a half, as for `DenStream`.
    max_height : int
        The most levels. The leaves hold at most `fanout ** max_height` micro-clusters.
    fanout : int
        The most entries in a node; at least 2.
    budget : int, optional
        How many levels a point may visit. One that runs out waits in a buffer, until a later
        point carries it on. `partial_fit` can override this row by row.
    metric : "euclidean" or "manhattan"
        Decides which entries are nearest. Radii are always Euclidean.

    Attributes
    ----------
    micro_clusters_ : MicroClusters
        The leaves' entries and the buffers, except those that have faded.
    height_ : int

    See Also
    --------
    streaming.base.StreamClusterer : The methods and attributes that all summaries share.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, _ = make_moons(5000, noise=0.05, random_state=0)
    >>> ClusTree().partial_fit(X).n_clusters_
    2
    """

    macro: Any = None
    _: KW_ONLY
    half_life: HalfLife = "auto"
    max_height: int = 3
    fanout: int = 10
    budget: int | None = None
    metric: str = "euclidean"
    # Of the rows still to come in this call of partial_fit.
    _budgets: Ints | None = field(default=None, init=False)

    @property
    def height_(self) -> int:
        self._catch_up()
        return int(self._tree.state[HEIGHT])

    @locked
    def partial_fit(
        self, X: Any, y: object = None, *, timestamps: Any = None, budget: Any = None
    ) -> Self:
        """Learn rows in order, each within a budget.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            The rows.
        y : None
            Not read; it is there for scikit-learn's pipelines.
        timestamps : array-like or scalar, optional
            Numbers or datetimes, one for each row or one for all. Without them, time counts rows.
        budget : int or array-like, optional
            The levels that the rows may visit: one number for each, or for all. By default the
            model's.

        Returns
        -------
        self
        """
        if budget is None:
            return super().partial_fit(X, y, timestamps=timestamps)
        budgets = _checked_budgets(budget, len(self._checked(X)))
        if self.__sklearn_is_fitted__():
            self._catch_up()  # rows from learn_one keep the default
        self._budgets = budgets
        try:
            super().partial_fit(X, y, timestamps=timestamps)
            if len(budgets):
                self._catch_up()  # a row that waited would lose its budget
            return self
        finally:
            del self._budgets

    def _start(self, n_features: int, time_kind: int | None) -> Timeline:
        timeline = Timeline(self.half_life, n_features, time_kind)
        check_count("max_height", self.max_height)
        check_count("fanout", self.fanout)
        check_count("budget", self.budget, None)
        fanout, height = int(self.fanout), int(self.max_height)
        most = most_micro_clusters(n_features)
        if fanout < 2 or fanout ** min(height, 64) > most:
            raise ValueError(
                f"fanout must be at least 2, and fanout ** max_height at most {most}; "
                f"got {fanout} ** {height}"
            )
        self._store, self._tree, self._walk = new_tree(fanout, height, n_features, self.metric)
        return timeline

    def _learn(self, points: Floats, times: Floats, clocks: Floats) -> None:
        height, count = int(self.max_height), len(points)
        if self._budgets is None:
            budgets = np.full(count, min(int(self.budget or height), height))
        else:
            budgets = np.minimum(self._budgets[:count], height)
            self._budgets = self._budgets[count:]
        kernel.learn(self._store, self._tree, self._walk, points, times, clocks, budgets)

    def _slots(self) -> Ints:
        return self._reported_slots(self._clock)

    def _take_in(self, other: "ClusTree", other_clock: float) -> None:
        store, clock = self._store, self._timeline.clock
        slots = by_id(other._store, other._reported_slots(other_clock))
        moments = faded_moments(other._store, slots, other_clock)
        moments[:, FADED] = clock
        height = min(self.budget or self.max_height, self.max_height)
        for centre, row in zip(other._store.centres[slots], moments, strict=True):
            store.centres[-1], store.moments[-1] = centre, row
            kernel.insert(store, self._tree, self._walk, max(int(height), self.height_), clock)

    def _arrays(self) -> dict[str, Floats]:
        return self._store._asdict() | self._tree._asdict()

    def _reported_slots(self, clock: float) -> Ints:
        slots = live_slots(self._store)
        slots = slots[self._tree.children[slots] == NONE]
        return slots[faded_weights(self._store, slots, clock) >= kernel.FADED_WEIGHT]


def _checked_budgets(budget: Any, n_rows: int) -> Ints:
    budgets = np.asarray(budget)
    if budgets.shape not in ((), (n_rows,)):
        raise ValueError(f"budget has shape {budgets.shape}, but there are {n_rows} rows")
    if budgets.size and (budgets.dtype.kind not in "iu" or budgets.astype(np.int64).min() < 1):
        raise ValueError(f"budget must be whole numbers of levels, at least 1; got {budgets!r}")
    return np.broadcast_to(budgets.astype(np.int64), n_rows)
