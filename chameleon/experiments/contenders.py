"""Asks an estimator or a function for clusters, with the count given or without."""

import inspect
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from chameleon.estimator import Chameleon
from chameleon.experiments import scoring
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.frames import as_pandas

_COUNT_PARAMETERS = ("n_clusters", "n_components")


class Contender:
    """One method on one set of points. Each count is fitted once."""

    def __init__(
        self, method: Any, points: Any, metric: str = "euclidean", sample: Ints | None = None
    ) -> None:
        self._sample = sample  # the rows on which silhouettes are taken
        self._method, self._points, self._metric = method, points, metric
        self._is_estimator = hasattr(method, "fit_predict")
        if inspect.isclass(method) or not (self._is_estimator or callable(method)):
            raise TypeError(
                "a method is an estimator with fit_predict, such as KMeans(), or a function "
                f"of X or of X and n_clusters; got {method!r}"
            )
        if self._is_estimator:
            last = _last_step(method)
            self._settings = last.get_params(deep=False) if hasattr(last, "get_params") else {}
        else:
            self._settings = {n: p.default for n, p in inspect.signature(method).parameters.items()}
        names = _COUNT_PARAMETERS if self._is_estimator else _COUNT_PARAMETERS[:1]
        self._count = next((name for name in names if name in self._settings), None)
        if not (self._is_estimator or self._count):
            _, *others = inspect.signature(method).parameters.values()
            named = (p for p in others if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
            required = (p.name for p in named if p.default is p.empty)
            self._count = next(required, None)
        self._cuts: dict[int, Ints] = {}
        self._automatic: Ints | None = None

    @property
    def takes_count(self) -> bool:
        return self._count is not None

    def cut(self, count: int) -> Ints:
        if count == 1:  # which many peers refuse
            return np.zeros(np.shape(self._points)[0], int)
        if count not in self._cuts:
            settings: dict[Any, Any] = {self._count: count}
            if self._is_estimator and "distance_threshold" in self._settings:
                settings["distance_threshold"] = None
            self._cuts[count] = self._labels(settings)
        return self._cuts[count]

    def automatic(self) -> Ints:
        """By the method's own rule, or at the count with the best silhouette if it has none."""
        if self._automatic is None:
            has_rule = self._count is None or self._settings[self._count] is None
            self._automatic = (
                self._labels({})
                if has_rule
                else scoring.best_silhouette(self._points, self.cut, self._sample)
            )
        return self._automatic

    def with_noise(self) -> Ints:
        has_switch = self._settings.get("noise") is False
        if has_switch and self._settings.get(self._count or "") is None:
            return self._labels({"noise": True})
        return self.automatic()

    def tree(self) -> Floats:
        """The merges of the rows, from the method as it was given."""
        if not self._is_estimator:
            tree = None if self.takes_count else self._method(self._points.copy())
            if tree is None or np.ndim(tree) != 2:
                raise TypeError("for a tree's score, a function must take X and return a linkage")
            return np.asarray(tree)
        whole = {"compute_full_tree": True} if "compute_full_tree" in self._settings else {}
        model = self._estimator(whole)
        model.fit_predict(self._points.copy())
        last = _last_step(model)
        if hasattr(last, "dendrogram"):
            return last.dendrogram()
        if hasattr(last, "children_"):
            return last.children_
        raise TypeError(
            f"{type(last).__name__} has no tree to score: it has neither dendrogram() nor children_"
        )

    def _estimator(self, settings: dict[str, Any]) -> Any:
        model = clone(self._method, safe=False)
        last = _last_step(model)
        if isinstance(last, Chameleon) and last.metric == "euclidean":
            settings = settings | {"metric": self._metric}
        if settings:
            last.set_params(**settings)
        return model

    def _labels(self, settings: dict[str, Any]) -> Ints:
        if self._is_estimator:
            found = self._estimator(settings).fit_predict(self._points.copy())
        else:
            found = self._method(self._points.copy(), **settings)
        return as_labels(found, np.shape(self._points)[0])


def as_labels(values: Any, n_rows: int) -> Ints:
    """Whole numbers, from labels of any kind. Negative numbers and missing values are noise."""
    if np.shape(values) != (n_rows,):
        raise ValueError(
            f"expected a label for each of {n_rows} rows; got shape {np.shape(values)}"
        )
    labels = pd.Series(as_pandas(values))
    if pd.api.types.is_numeric_dtype(labels):
        labels = labels.where(labels >= 0)
    return pd.factorize(labels)[0]


def _last_step(estimator: Any) -> Any:
    return _last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator
