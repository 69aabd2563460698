"""The interface of every stream clusterer.

It joins a summary to its parts: `Intake` feeds it rows, `MacroCache` keeps its clusters,
`monitoring` reports on them, and `checkpoint.state` saves them all.
"""

import copy
import warnings
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClusterMixin
from sklearn.exceptions import NotFittedError

from chameleon import Chameleon
from chameleon.metrics import cluster_count
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.frames import as_pandas
from chameleon.runtime.parameters import check_choice
from streaming.checkpoint import fill
from streaming.checkpoint.state import load_model, save_model
from streaming.macro.cache import MacroCache
from streaming.macro.clustering import NO_CLUSTERS, Clustering
from streaming.macro.step import check_macro, run_macro
from streaming.macro.tracking import Event
from streaming.monitoring import arrivals, profiles
from streaming.monitoring.outliers import Reference, reference_of
from streaming.monitoring.resolution import ResolutionWarning, has_finer_clumps
from streaming.river_interface import RiverInterface
from streaming.summaries.inputs import (
    COUNTED,
    check_unread_target,
    checked_times,
    dict_names,
    dict_row,
)
from streaming.summaries.intake import Intake, Scaling, checked_points
from streaming.summaries.micro_clusters import MicroClusters
from streaming.summaries.recent import RecentRows
from streaming.summaries.store import MEAN_TIME, Store, by_id, micro_clusters
from streaming.summaries.thread_lock import locked
from streaming.summaries.timeline import Timeline

METRICS = ("euclidean", "manhattan")
_STALEST = 100  # points by which the answers for single rows may lag


class NothingDenseWarning(UserWarning):
    """A prediction was asked for while there were no micro-clusters."""


class StreamClusterer(ClusterMixin, RiverInterface):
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
    history_ : DataFrame
        The `weight` of each `cluster` at each `time` that they were found, thinned to 500 times.
    labels_ : ndarray
        The clusters of the rows last given to `fit` or `partial_fit`.
    scaling_ : (offsets, units) or None
        What the command took from each column and divided it by. The model goes on doing so.
    n_seen_ : int
    half_life_ : float
        The half-life in force. Under "auto" it is counted in points.
    """

    macro: Any
    metric: str
    _store: Store
    _intake: Intake | None = None  # until the first row
    _batch: Floats | Ints | None = None  # the last one's points, or their labels once asked for
    _reference: tuple[int, Reference | None] = (0, None)  # and the points learned when it was made

    @locked
    def partial_fit(self, X: Any, y: object = None, *, timestamps: Any = None) -> Self:
        """Learn rows in order. If any is refused, none is learned.

        A row older than one already seen counts as arriving with that one.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            The rows.
        y : None
            Not read; it is there for scikit-learn's pipelines.
        timestamps : array-like or scalar, optional
            Numbers or datetimes, one for each row or one for all. Without them, time counts rows.

        Returns
        -------
        self
        """
        points, times = self._admitted(X, y, timestamps)
        if self._intake and len(points):
            self._intake.add(points, times, self._learn)
            self._batch = points.copy()  # the caller may fill the same array again
        return self

    @locked
    def learn_and_label(
        self, X: Any, *, timestamps: Any = None, outlier_scores: bool = False
    ) -> arrivals.Labelled:
        """Learn rows as `partial_fit` does, and label each by the model of about its time.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            The rows.
        timestamps : array-like or scalar, optional
            Numbers or datetimes, one for each row or one for all. Without them, time counts rows.
        outlier_scores : bool
            Whether to score each row too, before it is learned.

        Returns
        -------
        Labelled
            The `clusters`, `micro_clusters` and `outlier_scores` (or None) of the rows.
        """
        points, times = self._admitted(X, None, timestamps)
        if not len(points):
            none = np.empty(0, np.int64)
            return arrivals.Labelled(none, none, np.empty(0) if outlier_scores else None)
        found = arrivals.learn_and_label(self, points, times, outlier_scores)
        self._batch = found.clusters
        return found

    @locked
    def learn_one(self, x: Mapping[Any, float], t: Any = None) -> None:
        """Learn one row.

        Parameters
        ----------
        x : dict
            The row's value for each feature.
        t : number or datetime, optional
            Its timestamp.
        """
        names = self._names_for(x)
        row = self._row(x, names)
        times, kind = (None, COUNTED) if t is None else checked_times(t, 1)
        self._admit(len(row), kind, names).add_one(row, times, self._learn)

    @locked
    def fit(self, X: Any, y: object = None, *, timestamps: Any = None) -> Self:
        """Forget everything, and learn `X`. `labels_` are as `learn_and_label` gives them.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            The rows.
        y : None
            Not read; it is there for scikit-learn's pipelines.
        timestamps : array-like or scalar, optional
            Numbers or datetimes, one for each row or one for all. Without them, time counts rows.

        Returns
        -------
        self
        """
        check_unread_target(y)
        fresh = type(self)(**self.get_params(deep=False))
        if not len(fresh.learn_and_label(X, timestamps=timestamps).clusters):
            raise ValueError("there are no rows to fit (0 samples)")
        # Only now, so that a failed fit changes nothing. What others have set on this model stays.
        self.__dict__.update(fresh.__dict__)
        return self

    def predict(self, X: Any, metric: Any = None) -> Ints:
        """The cluster id of each row's nearest micro-cluster; -1 is noise.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            The rows.
        metric : str or callable, optional
            Any that `Chameleon` takes; by default the summary's.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        points = self._checked(X)
        return self._dense_clustering().assign(points, metric)[1]

    def assign(self, X: Any, metric: Any = None) -> tuple[Ints, Ints]:
        """The id of each row's nearest micro-cluster, and of its cluster, as for `predict`.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            The rows.
        metric : str or callable, optional
            Any that `Chameleon` takes; by default the summary's.

        Returns
        -------
        micro_clusters, clusters : ndarray of shape (n_rows,)
        """
        points = self._checked(X)
        return self._dense_clustering().assign(points, metric)

    def predict_one(self, x: Mapping[Any, float]) -> int:
        """The cluster id of one row, given as a dict.

        So that a loop over single rows stays fast, the clusters may lag by 100 points, or by a
        twentieth of the stream if that is less.

        Parameters
        ----------
        x : dict
            The row's value for each feature.

        Returns
        -------
        int
            -1 is noise.
        """
        row = self._row(x, self._names_for(x))
        return self._dense_clustering(self._lag()).label_of(row)

    def outlier_scores(self, X: Any) -> Floats:
        """How odd each row is: its mean distance to the nearest 3% of what is remembered.

        Ask before the rows are learned. All scores are 0 until there is a micro-cluster.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_rows,)
            Higher is odder.
        """
        return self._scores(self._checked(X))

    def score_one(self, x: Mapping[Any, float]) -> float:
        """The outlier score of one row, given as a dict. It may lag as `predict_one` does.

        Parameters
        ----------
        x : dict
            The row's value for each feature.

        Returns
        -------
        float
        """
        return self._scores(np.array([self._row(x, self._names_for(x))]), self._lag()).item()

    @locked
    def describe(self) -> pd.DataFrame:
        """A row for each cluster, by its id.

        Returns
        -------
        DataFrame
            `weight` and its `share`; `spread`, the root mean square distance from the centre;
            `age`, in points or the timestamps' unit; and `growth`, by which the cluster's share of
            the latest rows exceeds its share of the weight: 0 is steady, and near -1 vanishing.
            Then come the centre, under the columns' names, and each column's `<name>_spread`.
        """
        intake = self._catch_up()
        return profiles.profiles(self._clustering(), intake, self._cache.ledger)

    def merge(self, *others: Self) -> Self:
        """Return a new model that summarises this shard and the others. None of them changes.

        Parameters
        ----------
        *others : StreamClusterer
            Models of the same class, settings, features and scaling.

        Returns
        -------
        StreamClusterer
        """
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
            if not np.array_equal(own.scaling or (), other.scaling or ()):
                raise ValueError("cannot merge shards that were scaled differently")
            own.recent, merged._batch = RecentRows(own.n_features), None
            merged._take_in(shard, own.timeline.join(other.timeline))
        return merged

    def set_params(self, **params: Any) -> Self:
        """Set parameters; `macro__n_clusters` and the like reach the default macro step too.

        Parameters
        ----------
        **params : dict
            New values by name.

        Returns
        -------
        self
        """
        if params.get("macro", self.macro) is None and any(k.startswith("macro__") for k in params):
            params["macro"] = Chameleon(metric=params.get("metric", self.metric))
        return super().set_params(**params)

    @locked
    def save(self, path: str | Path, notes: Any = None) -> None:
        """Write a checkpoint, whole or not at all.

        Parameters
        ----------
        path : str or Path
            The file to write.
        notes : object, optional
            Any JSON value to keep with it.
        """
        save_model(self, path, notes)

    @classmethod
    def load(cls, path: str | Path, macro: Any = None) -> Self:
        """Read a checkpoint.

        Parameters
        ----------
        path : str or Path
            The file that `save` wrote. A damaged one raises `CheckpointError`.
        macro : clusterer, optional
            Replaces the saved macro step, and is needed if that was custom.

        Returns
        -------
        StreamClusterer
            The model, ready to go on learning.
        """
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
        return micro_clusters(self._store, by_id(self._store, self._slots()), self._clock)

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

    @property
    @locked
    def history_(self) -> pd.DataFrame:
        kind = self._catch_up().timeline.time_kind
        self._clustering()
        return profiles.history(self._cache.ledger, kind)

    @property
    @locked
    def labels_(self) -> Ints:
        if self._batch is None:
            raise AttributeError("labels_ are those of the last batch, and none is at hand")
        if self._batch.ndim == 2:
            self._batch = self._dense_clustering().assign(self._batch, None)[1]
        return self._batch

    @property
    def centers(self) -> dict[int, dict[Hashable, float]]:
        """Each cluster's centre by its id, as river's clusterers give them."""
        if not self._intake:
            return {}
        table = self.describe()[profiles.column_names(self._intake)]
        return table.set_axis(self._intake.names or range(table.shape[1]), axis=1).to_dict("index")

    @property
    def feature_names_in_(self) -> Any:
        names = self._intake and self._intake.names
        if not names or not all(isinstance(name, str) for name in names):
            raise AttributeError("feature_names_in_ needs columns that are named by strings")
        return np.array(names, object)

    @property
    def scaling_(self) -> Scaling | None:
        return self._catch_up().scaling

    def __getstate__(self) -> dict[str, Any]:
        """Without the last batch's rows, so that a pickle stays as bounded as the summary."""
        state = dict(super().__getstate__())
        is_rows = self._batch is not None and self._batch.ndim == 2
        return state | {"_batch": None} if is_rows else state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False  # a stream may be asked before its first row
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return self._intake is not None

    def _start(self, n_features: int, time_kind: int | None) -> Timeline:
        """Check the summary's own parameters, allocate its arrays, and return a new timeline."""
        raise NotImplementedError

    def _learn(self, points: Floats, times: Floats, clocks: Floats) -> None:
        """Take in checked rows. Neither times nor clocks ever fall."""
        raise NotImplementedError

    def _slots(self) -> Ints:
        """Those of the store's slots that count now."""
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

    def _binding_limit(self) -> str | None:
        """The setting, if any, that keeps the resolution from being finer."""
        return None

    def _mean_times(self, slots: Ints) -> Floats:
        return self._store.moments[slots, MEAN_TIME]

    @property
    def _clock(self) -> float:
        """What weights are faded to."""
        return self._timeline.clock

    def _checked(self, X: Any) -> Floats:
        return checked_points(self._intake, X)

    def _row(self, x: Mapping[Any, float], names: list[Hashable]) -> list[float]:
        row, intake = dict_row(x, names), self._intake
        return checked_points(intake, [row])[0].tolist() if intake and intake.scaling else row

    def _lag(self) -> int:
        return min(_STALEST, self.n_seen_ // 20)

    def _admitted(self, X: Any, y: object, timestamps: Any) -> tuple[Floats, Floats | None]:
        check_unread_target(y)
        X = as_pandas(X)
        if not len(points := self._checked(X)):
            return points, None
        times, kind = checked_times(timestamps, len(points))
        self._admit(points.shape[1], kind, getattr(X, "columns", None))
        return points, times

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
        self.n_features_in_, self._cache, self._reference = n_features, MacroCache(), (0, None)
        self._intake = Intake(type(self).__name__, settings, self._timeline, RecentRows(n_features))
        return self._intake

    @locked
    def _catch_up(self) -> Intake:
        """Learn the rows that wait in the queue."""
        if not self._intake:
            raise NotFittedError(f"this {type(self).__name__} has learned nothing yet")
        self._intake.catch_up(self._learn)
        return self._intake

    @locked
    def _clustering(self, lag: int = 0) -> Clustering:
        """The clusters of now, or of at most `lag` points ago."""
        if not (intake := self._intake):
            return NO_CLUSTERS
        last = self._cache.clustering if self._cache.is_from(self.macro) else None
        if last is None or intake.seen - self._cache.seen > lag:
            self._catch_up()
            slots = by_id(self._store, self._slots())
            micro = micro_clusters(self._store, slots, self._clock)
            metric = intake.settings["metric"]
            found = run_macro(self.macro, micro, self._resolution(micro), metric, last)
            times = intake.timeline.time, self._mean_times(slots)
            self._cache.update(found, self.macro, intake.seen, *times)
            self._check_resolution(intake, found.resolution)
        return self._cache.clustering

    def _check_resolution(self, intake: Intake, radius: float) -> None:
        if intake.seen >= 2 * self._cache.checked_at and (limit := self._binding_limit()):
            self._cache.checked_at = intake.seen
            if has_finer_clumps(intake.recent.latest(), radius):
                warnings.warn(
                    f"{limit} limits the resolution: the rows have clumps finer than the radius "
                    "that it allows, so clusters may be joined; raise it to part them",
                    ResolutionWarning,
                    stacklevel=2,
                )

    @locked
    def _scores(self, points: Floats, lag: int = 0) -> Floats:
        if self._intake and self._intake.seen - self._reference[0] > lag:
            seen = self._catch_up().seen
            self._reference = seen, reference_of(self._store, self._slots(), self._clock)
        reference = self._reference[1]
        return reference.scores(points) if reference else np.zeros(len(points))

    def _dense_clustering(self, lag: int = 0) -> Clustering:
        if len((clustering := self._clustering(lag)).labels):
            return clustering
        reason = "no micro-cluster is dense yet" if self._intake else "nothing has been learned yet"
        warnings.warn(f"{reason}, so every point is noise (-1)", NothingDenseWarning, stacklevel=3)
        return clustering
