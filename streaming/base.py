"""What every stream clusterer shares: input, time, the lazy macro step, shards and checkpoints."""

import copy
import sys
import warnings
from collections import deque
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.exceptions import NotFittedError

from chameleon import Chameleon
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.parameters import check_choice, check_count
from streaming import checkpoint
from streaming.checkpoint import CheckpointError, Header, Sections
from streaming.checkpoint.settings import UnstorableError, from_json, to_json
from streaming.macro.clustering import Clustering, macro_settings
from streaming.macro.step import check_macro, macro_labels
from streaming.macro.tracking import Event, track
from streaming.summaries.inputs import (
    COUNTED,
    Times,
    checked_rows,
    checked_times,
    dict_names,
    dict_row,
)
from streaming.summaries.micro_clusters import MicroClusters
from streaming.summaries.thread_lock import locked
from streaming.summaries.timeline import HalfLife, Timeline

METRICS = ("euclidean", "manhattan")
_MOST_VALUES = 50_000_000  # micro-clusters times features
_QUEUE_LENGTH = 512  # rows from learn_one that wait, to share one call of the kernel
_STALEST = 100  # points by which predict_one's clusters may lag
_KEPT_EVENTS = 1000


class NothingDenseWarning(UserWarning):
    """A prediction was asked for while there were no micro-clusters."""


def most_micro_clusters(n_features: int) -> int:
    return _MOST_VALUES // max(n_features, 10)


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
    half_life: HalfLife
    _timeline: Timeline
    _names: list[Hashable] | None
    _clustering: Clustering | None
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
            self._admit(points.shape[1], kind, getattr(X, "columns", None))
            self._catch_up()
            self._learn_rows(points, times)
        return self

    @locked
    def learn_one(self, x: Mapping[Any, float], t: Any = None) -> None:
        """Learn one row, given as a dict, at the optional timestamp `t`."""
        names = self._names_for(x)
        row = dict_row(x, names)
        times, kind = (None, COUNTED) if t is None else checked_times(t, 1)
        self._admit(len(row), kind, names)
        self._queue.append(row if times is None else [*row, times[0]])
        if len(self._queue) == _QUEUE_LENGTH:
            self._catch_up()

    def fit(self, X: Any, y: object = None, *, timestamps: Any = None) -> Self:
        """Forget everything, learn `X`, and keep its rows' clusters as `labels_`."""
        fresh = type(self)(**self.get_params(deep=False)).partial_fit(X, y, timestamps=timestamps)
        self.__dict__ = vars(fresh) | {"labels_": fresh.predict(X)}
        return self

    def predict(self, X: Any, metric: Any = None) -> Ints:
        """The cluster id of each row's nearest micro-cluster; -1 is noise.

        `metric` is the summary's by default, or any name or function that `Chameleon` takes.
        """
        return self._assigned(self._checked(X), self._dense_clustering(), metric)[1]

    def assign(self, X: Any, metric: Any = None) -> tuple[Ints, Ints]:
        """The id of each row's nearest micro-cluster, and of its cluster, as for `predict`."""
        return self._assigned(self._checked(X), self._dense_clustering(), metric)

    def predict_one(self, x: Mapping[Any, float]) -> int:
        """The cluster id of one row, given as a dict.

        So that a loop over single rows stays fast, the clusters may lag by 100 points, or by a
        twentieth of the stream if that is less.
        """
        row = dict_row(x, self._names_for(x))
        clustering = self._dense_clustering(lag=min(_STALEST, self.n_seen_ // 20))
        return clustering.label_of(row, self._settings["metric"]) if clustering else -1

    def merge(self, *others: Self) -> Self:
        """Return a new model that summarises this shard and the others. None of them changes."""
        shards = [shard for shard in (self, *others) if shard.__sklearn_is_fitted__()] or [self]
        merged = copy.deepcopy(shards[0])
        merged.macro = copy.deepcopy(self.macro)
        for shard in shards[1:]:
            if type(shard) is not type(merged) or shard._settings != merged._settings:
                raise ValueError(f"cannot merge {shard!r} into {merged!r}: their settings differ")
            ours, theirs = (m._names or m.n_features_in_ for m in (merged, shard))
            if ours != theirs:
                raise ValueError(f"cannot merge shards with the features {ours} and {theirs}")
            merged._catch_up()
            shard._catch_up()
            merged._take_in(shard, merged._timeline.join(shard._timeline))
        return merged

    def set_params(self, **params: Any) -> Self:
        """Set parameters; `macro__n_clusters` and the like reach the default macro step too."""
        if params.get("macro", self.macro) is None and any(k.startswith("macro__") for k in params):
            params["macro"] = Chameleon(metric=params.get("metric", self.metric))
        return super().set_params(**params)

    @locked
    def save(self, path: str | Path, notes: Any = None) -> None:
        """Write a checkpoint, whole or not at all. `notes` is any JSON value to keep with it."""
        settings = self.get_params(deep=False)
        header: Header = {"class": type(self).__name__, "notes": notes}
        sections: Sections = {}
        try:
            header["macro"] = to_json(settings.pop("macro"))
        except UnstorableError:
            header["custom_macro"] = type(self.macro).__name__
        if self.__sklearn_is_fitted__():
            settings, (learned, sections) = self._settings, self._learned_state()
            header |= learned
        header["settings"] = {name: to_json(value) for name, value in settings.items()}
        checkpoint.write(path, header, sections)

    @classmethod
    def load(cls, path: str | Path, macro: Any = None) -> Self:
        """Read a checkpoint. `macro` replaces the saved one, and is needed if that was custom."""
        check_macro(macro)
        with checkpoint.reading(path) as (header, sections):
            if header["class"] != cls.__name__:
                raise CheckpointError(f"{path} holds a {header['class']}, not a {cls.__name__}")
            if macro is None and "custom_macro" in header:
                raise CheckpointError(
                    f"{path} was saved with a custom {header['custom_macro']}; pass macro= to load"
                )
            settings = {name: from_json(value) for name, value in header["settings"].items()}
            model = cls(**settings, macro=from_json(header["macro"]) if macro is None else macro)
            if "n_features" in header:
                model._resume(header, sections, same_macro=macro is None)
            return model

    @property
    @locked
    def n_seen_(self) -> int:
        return self._timeline.seen + len(self._queue) if self.__sklearn_is_fitted__() else 0

    @property
    def half_life_(self) -> float:
        self._catch_up()
        return self._timeline.half_life

    @property
    @locked
    def micro_clusters_(self) -> MicroClusters:
        if not self.__sklearn_is_fitted__():
            return MicroClusters(np.empty((0, 0)), np.empty(0), np.empty(0), np.empty(0, np.int64))
        self._catch_up()
        return self._summarise()

    @property
    def micro_labels_(self) -> Ints:
        return self._clustering_now().labels.copy() if self.n_seen_ else np.empty(0, np.int64)

    @property
    def n_clusters_(self) -> int:
        return len(set(self.micro_labels_.tolist()) - {-1})

    @property
    @locked
    def events_(self) -> list[Event]:
        if not self.n_seen_:
            return []
        self._clustering_now()
        return list(self._events)

    def clone(
        self, new_params: Mapping[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """A copy, as river's pipelines ask for: untrained, unless `include_attributes`."""
        twin = copy.deepcopy(self) if include_attributes else clone(self)
        return twin.set_params(**new_params or {})

    def __sklearn_is_fitted__(self) -> bool:
        return "_timeline" in self.__dict__

    def _start(self, n_features: int) -> None:
        """Check the summary's own parameters, and allocate its arrays."""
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
        """The summary's whole state, as the live arrays, for a checkpoint."""
        raise NotImplementedError

    def _restore(self, arrays: dict[str, Floats]) -> None:
        """Fill a summary that has just started from what `_arrays` gave."""
        checkpoint.fill(self._arrays(), arrays)

    def _learned_state(self) -> tuple[Header, Sections]:
        self._catch_up()
        header = {
            "n_features": self.n_features_in_,
            "names": to_json(self._names),
            "events": list(self._events),
        }
        sections = {"timeline": self._timeline.arrays(), "summary": self._arrays()}
        if last := self._clustering:
            current = last.made_by(macro_settings(self.macro))
            header["clustering"] = [last.resolution, last.seen, last.next_id, current]
            sections["clustering"] = {**last.micro._asdict(), "labels": last.labels}
        return header, sections

    def _resume(self, header: Header, sections: Sections, same_macro: bool) -> None:
        """Take over what `_learned_state` gave."""
        self._begin(header["n_features"], None)
        checkpoint.fill(self._timeline.arrays(), sections["timeline"])
        self._restore(sections["summary"])
        self._names = from_json(header["names"])
        self._events.extend(
            Event(t, kind, tuple(a), tuple(b)) for t, kind, a, b in header["events"]
        )
        if "clustering" in header:
            resolution, seen, next_id, current = header["clustering"]
            labels = sections["clustering"].pop("labels")
            micro = MicroClusters(**sections["clustering"])
            made_by = macro_settings(self.macro) if current and same_macro else {}
            self._clustering = Clustering(micro, labels, resolution, seen, next_id, made_by)

    def _timeline_half_life(self) -> HalfLife:
        return self.half_life

    def _resolution(self, micro: MicroClusters) -> float:
        """The radius of a well-filled micro-cluster: the finest detail that the summary keeps."""
        return float(np.average(micro.radii, weights=micro.weights)) if micro.weights.any() else 0.0

    @staticmethod
    def _capacity(count: int, n_features: int) -> int:
        check_count("max_micro_clusters", count)
        if not 3 <= count <= (most := most_micro_clusters(n_features)):
            raise ValueError(f"{n_features} features allow 3 to {most} micro-clusters; got {count}")
        return int(count)

    def _checked(self, X: Any) -> Floats:
        return checked_rows(X, self.__dict__.get("_names"), self.__dict__.get("n_features_in_"))

    def _names_for(self, x: Mapping[Any, float]) -> list[Hashable]:
        return self.__dict__.get("_names") or dict_names(x, self.__dict__.get("n_features_in_"))

    def _admit(self, n_features: int, time_kind: int, names: Any) -> None:
        """The last checks before rows are learned; the first rows start the summary."""
        if self.__sklearn_is_fitted__():
            for name, value in self._settings.items():
                if self.__dict__[name] is not value and self.__dict__[name] != value:
                    raise ValueError(f"{name} cannot change in mid-stream; call fit to start anew")
            self._timeline.accept(time_kind)
        else:
            self._begin(n_features, time_kind)
        if self._names is None and names is not None:
            self._names = list(names)

    def _begin(self, n_features: int, time_kind: int | None) -> None:
        check_choice("metric", self.metric, METRICS)
        check_macro(self.macro)
        timeline = Timeline(self._timeline_half_life(), n_features)
        if time_kind:
            timeline.accept(time_kind)
        self._start(n_features)
        self._settings = {k: v for k, v in self.get_params(deep=False).items() if k != "macro"}
        self._names = None
        self._queue: list[list[float]] = []
        self._clustering = None
        self._events: deque[Event] = deque(maxlen=_KEPT_EVENTS)
        self.n_features_in_, self._timeline = n_features, timeline

    @locked
    def _catch_up(self) -> None:
        """Learn the rows that `learn_one` has queued."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} has learned nothing yet")
        if self._queue:
            rows, width = np.array(self._queue), self.n_features_in_
            self._queue = []
            times = rows[:, width].copy() if rows.shape[1] > width else None
            self._learn_rows(np.ascontiguousarray(rows[:, :width]), times)

    def _learn_rows(self, points: Floats, times: Times) -> None:
        timeline, start = self._timeline, 0
        while start < len(points):
            rows = slice(start, start + timeline.until_review)
            self._learn(
                points[rows],
                *timeline.advance(points[rows], None if times is None else times[rows]),
            )
            timeline.review_if_due()
            start = rows.stop

    @locked
    def _clustering_now(self, lag: int = 0) -> Clustering:
        last, settings = self._clustering, macro_settings(self.macro)
        if last is not None and self.n_seen_ - last.seen <= lag and last.made_by(settings):
            return last
        micro = self.micro_clusters_
        resolution = self._resolution(micro)
        found = macro_labels(self.macro, micro, resolution, self._settings["metric"])
        labels, next_id, events = track(last, micro, found, resolution, self._timeline.time)
        self._clustering = Clustering(micro, labels, resolution, self.n_seen_, next_id, settings)
        self._events.extend(events)
        return self._clustering

    def _assigned(
        self, points: Floats, clustering: Clustering | None, metric: Any
    ) -> tuple[Ints, Ints]:
        if clustering is None:
            return np.full(len(points), -1), np.full(len(points), -1)
        return clustering.assign(points, metric or self._settings["metric"])

    def _dense_clustering(self, lag: int = 0) -> Clustering | None:
        if self.n_seen_ and len((clustering := self._clustering_now(lag)).labels):
            return clustering
        reason = "no micro-cluster is dense yet" if self.n_seen_ else "nothing has been learned yet"
        warnings.warn(f"{reason}, so every point is noise (-1)", NothingDenseWarning, stacklevel=3)
        return None
