"""The interface of every stream clusterer.

It joins a summary to three parts: `Intake` feeds it rows, `MacroCache` keeps its clusters, and
`checkpoint.state` saves them all.
"""

import copy
import sys
import warnings
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.exceptions import NotFittedError

from chameleon import Chameleon
from chameleon.metrics import cluster_count
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.parameters import check_choice
from streaming.checkpoint import fill
from streaming.checkpoint.state import load_model, save_model
from streaming.macro.cache import MacroCache
from streaming.macro.clustering import NO_CLUSTERS, Clustering
from streaming.macro.step import check_macro, run_macro
from streaming.macro.tracking import Event
from streaming.summaries.inputs import COUNTED, checked_rows, checked_times, dict_names, dict_row
from streaming.summaries.intake import Intake
from streaming.summaries.micro_clusters import MicroClusters
from streaming.summaries.thread_lock import locked
from streaming.summaries.timeline import Timeline

METRICS = ("euclidean", "manhattan")
_STALEST = 100  # points by which predict_one's clusters may lag


class NothingDenseWarning(UserWarning):
    """A prediction was asked for while there were no micro-clusters."""


class StreamClusterer(ClusterMixin, BaseEstimator):
    """An online summary of a stream, with a macro step that runs when its result is asked for.

    A summary implements the methods that raise `NotImplementedError` here.

    Attributes
    ----------
    micro_clusters_ : MicroClusters
        Their `centers`, `weights`, `radii` and `ids`, faded to now.
    micro_labels_ : ndarray
        The cluster id of each of them; -1 is noise.
    n_clusters_ : int
    events_ : list of Event
        The latest 1,000 births, deaths, merges and splits of clusters.
    n_seen_ : int
    half_life_ : float
        The half-life in force. Under "auto" it is counted in points.
    """

    macro: Any
    metric: str
    _intake: Intake | None = None  # until the first row
    _supervised = False  # tells river's pipelines not to pass a target

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # river's pipelines take only its own estimators, and importing it here would be slow.
        if river_base := sys.modules.get("river.base"):
            river_base.Clusterer.register(cls)
        return super().__new__(cls)

    @locked
    def partial_fit(self, X: Any, y: object = None, *, timestamps: Any = None) -> Self:
        """Learn rows in order. If any is refused, none is learned.

        `timestamps` are numbers or datetimes, one for each row or one for all; without them, time
        is the count of rows. A row older than one already seen counts as arriving with that one.
        `y` is not read: it is there for scikit-learn's pipelines.
        """
        if getattr(getattr(y, "dtype", None), "kind", None) == "M":
            raise ValueError("y is not read, but holds datetimes; pass them as timestamps=")
        points = self._checked(X)
        if len(points):
            times, kind = checked_times(timestamps, len(points))
            intake = self._admit(points.shape[1], kind, getattr(X, "columns", None))
            intake.add(points, times, self._learn)
        return self

    @locked
    def learn_one(self, x: Mapping[Any, float], t: Any = None) -> None:
        """Learn one row, given as a dict, at the optional timestamp `t`."""
        names = self._names_for(x)
        row = dict_row(x, names)
        times, kind = (None, COUNTED) if t is None else checked_times(t, 1)
        self._admit(len(row), kind, names).add_one(row, times, self._learn)

    @locked
    def fit(self, X: Any, y: object = None, *, timestamps: Any = None) -> Self:
        """Forget everything, learn `X`, and keep its rows' clusters as `labels_`."""
        fresh = type(self)(**self.get_params(deep=False)).partial_fit(X, y, timestamps=timestamps)
        # Only now, so that a failed fit changes nothing. What others have set on this model stays.
        self.labels_, self._intake = fresh.predict(X), fresh._intake
        self.__dict__.update(fresh.__dict__)
        return self

    def predict(self, X: Any, metric: Any = None) -> Ints:
        """The cluster id of each row's nearest micro-cluster; -1 is noise.

        `metric` is the summary's by default, or any name or function that `Chameleon` takes.
        """
        points = self._checked(X)
        return self._dense_clustering().assign(points, metric)[1]

    def assign(self, X: Any, metric: Any = None) -> tuple[Ints, Ints]:
        """The id of each row's nearest micro-cluster, and of its cluster, as for `predict`."""
        points = self._checked(X)
        return self._dense_clustering().assign(points, metric)

    def predict_one(self, x: Mapping[Any, float]) -> int:
        """The cluster id of one row, given as a dict.

        So that a loop over single rows stays fast, the clusters may lag by 100 points, or by a
        twentieth of the stream if that is less.
        """
        row = dict_row(x, self._names_for(x))
        return self._dense_clustering(lag=min(_STALEST, self.n_seen_ // 20)).label_of(row)

    def merge(self, *others: Self) -> Self:
        """Return a new model that summarises this shard and the others. None of them changes."""
        shards = [shard for shard in (self, *others) if shard._intake] or [self]
        merged = copy.deepcopy(shards[0])
        merged.macro = copy.deepcopy(self.macro)
        for shard in shards[1:]:
            own, other = merged._catch_up(), shard._catch_up()
            if type(shard) is not type(merged) or other.settings != own.settings:
                raise ValueError(f"cannot merge {shard!r} into {merged!r}: their settings differ")
            ours, theirs = own.names or own.n_features, other.names or other.n_features
            if ours != theirs:
                raise ValueError(f"cannot merge shards with the features {ours} and {theirs}")
            merged._take_in(shard, own.timeline.join(other.timeline))
        return merged

    def set_params(self, **params: Any) -> Self:
        """Set parameters; `macro__n_clusters` and the like reach the default macro step too."""
        if params.get("macro", self.macro) is None and any(k.startswith("macro__") for k in params):
            params["macro"] = Chameleon(metric=params.get("metric", self.metric))
        return super().set_params(**params)

    @locked
    def save(self, path: str | Path, notes: Any = None) -> None:
        """Write a checkpoint, whole or not at all. `notes` is any JSON value to keep with it."""
        save_model(self, path, notes)

    @classmethod
    def load(cls, path: str | Path, macro: Any = None) -> Self:
        """Read a checkpoint. `macro` replaces the saved one, and is needed if that was custom."""
        check_macro(macro)
        return load_model(cls, path, macro)

    @property
    @locked
    def n_seen_(self) -> int:
        return self._intake.seen if self._intake else 0

    @property
    def half_life_(self) -> float:
        return self._catch_up().timeline.half_life

    @property
    @locked
    def micro_clusters_(self) -> MicroClusters:
        if not self._intake:
            return NO_CLUSTERS.micro
        self._catch_up()
        return self._summarise()

    @property
    def micro_labels_(self) -> Ints:
        return self._clustering().labels.copy()

    @property
    def n_clusters_(self) -> int:
        return cluster_count(self._clustering().labels)

    @property
    @locked
    def events_(self) -> list[Event]:
        self._clustering()
        return list(self._cache.events) if self._intake else []

    def clone(
        self, new_params: Mapping[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """A copy, as river's pipelines ask for: untrained, unless `include_attributes`."""
        twin = copy.deepcopy(self) if include_attributes else clone(self)
        return twin.set_params(**new_params or {})

    def __sklearn_is_fitted__(self) -> bool:
        return self._intake is not None

    def _start(self, n_features: int, time_kind: int | None) -> Timeline:
        """Check the summary's own parameters, allocate its arrays, and return a new timeline."""
        raise NotImplementedError

    def _learn(self, points: Floats, times: Floats, clocks: Floats) -> None:
        """Take in checked rows. Neither times nor clocks ever fall."""
        raise NotImplementedError

    def _summarise(self) -> MicroClusters:
        """The micro-clusters as they are now. Must change nothing."""
        raise NotImplementedError

    def _take_in(self, other: Any, other_clock: float) -> None:
        """Add another shard's micro-clusters, faded to `other_clock` on its own timeline."""
        raise NotImplementedError

    def _arrays(self) -> dict[str, Floats]:
        """The summary's whole state, for a checkpoint."""
        raise NotImplementedError

    def _restore(self, arrays: dict[str, Floats]) -> None:
        """Fill a summary that has just started from what `_arrays` gave."""
        fill(self._arrays(), arrays)

    def _resolution(self, micro: MicroClusters) -> float:
        """The radius of a well-filled micro-cluster: the finest detail that the summary keeps."""
        return float(np.average(micro.radii, weights=micro.weights)) if micro.weights.any() else 0.0

    def _checked(self, X: Any) -> Floats:
        intake = self._intake
        return checked_rows(X, intake.names, intake.n_features) if intake else checked_rows(X)

    def _names_for(self, x: Mapping[Any, float]) -> list[Hashable]:
        intake = self._intake
        return (intake.names or dict_names(x, intake.n_features)) if intake else dict_names(x, None)

    def _admit(self, n_features: int, time_kind: int, names: Any) -> Intake:
        """The last checks before rows are learned; the first rows start the summary."""
        if intake := self._intake:
            intake.check_settings(self)
            intake.timeline.accept(time_kind)
        else:
            intake = self._begin(n_features, time_kind)
        if intake.names is None and names is not None:
            intake.names = list(names)
        return intake

    def _begin(self, n_features: int, time_kind: int | None) -> Intake:
        check_choice("metric", self.metric, METRICS)
        check_macro(self.macro)
        self._timeline = self._start(n_features, time_kind)
        settings = {k: v for k, v in self.get_params(deep=False).items() if k != "macro"}
        self.n_features_in_, self._cache = n_features, MacroCache()
        self._intake = Intake(settings, self._timeline, n_features)
        return self._intake

    @locked
    def _catch_up(self) -> Intake:
        """Learn the rows that `learn_one` has queued."""
        if not self._intake:
            raise NotFittedError(f"this {type(self).__name__} has learned nothing yet")
        self._intake.catch_up(self._learn)
        return self._intake

    @locked
    def _clustering(self, lag: int = 0) -> Clustering:
        """The clusters of now, or of at most `lag` points ago."""
        if not (intake := self._intake):
            return NO_CLUSTERS
        if intake.seen - self._cache.seen > lag or not self._cache.is_from(self.macro):
            micro = self.micro_clusters_
            found = run_macro(self.macro, micro, self._resolution(micro), intake.settings["metric"])
            self._cache.update(found, self.macro, intake.seen, intake.timeline.time)
        return self._cache.clustering

    def _dense_clustering(self, lag: int = 0) -> Clustering:
        if len((clustering := self._clustering(lag)).labels):
            return clustering
        reason = "no micro-cluster is dense yet" if self._intake else "nothing has been learned yet"
        warnings.warn(f"{reason}, so every point is noise (-1)", NothingDenseWarning, stacklevel=3)
        return clustering
