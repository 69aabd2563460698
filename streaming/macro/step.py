"""Runs any macro step on any summary.

A step states what it needs in scikit-learn's terms. The arguments of its `fit` ask for
`sample_weight`, `radii` or `resolution`; its parameters give a count of clusters, and `noise`.
"""

from functools import cache
from inspect import signature
from numbers import Integral
from typing import Any, Protocol

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from chameleon import Chameleon
from chameleon.noise import NoNoise
from chameleon.runtime.arrays import Floats, Ints
from streaming.macro.chameleon_step import chameleon_labels
from streaming.macro.clustering import Clustering
from streaming.summaries.micro_clusters import MicroClusters

_LIGHTEST_SHARE = 1e-12  # of the heaviest; what has faded to nothing still needs a cluster
_signature = cache(signature)  # scikit-learn takes it anew each time, too slow for predict_one


class MacroStep(Protocol):
    """A clusterer that sets `labels_` in `fit`, or has `predict`."""

    def fit(self, X: Floats, /) -> object: ...


def check_macro(macro: object) -> None:
    if macro is not None and (isinstance(macro, type) or not hasattr(macro, "fit")):
        raise ValueError(f"macro must be a clusterer such as Chameleon(); got {macro!r}")


def parameters(step: Any) -> dict[str, Any]:
    """What `get_params` gives, or would if the step had it: the constructor's arguments."""
    if hasattr(step, "get_params") and not isinstance(step, BaseEstimator):
        return step.get_params(deep=False)
    return {name: getattr(step, name, None) for name in _signature(type(step).__init__).parameters}


def labels_noise(macro: MacroStep | None) -> bool:
    if isinstance(macro, Chameleon):
        return macro.noise not in (False, "none") and not isinstance(macro.noise, NoNoise)
    return parameters(macro).get("noise") is True


def run_macro(
    macro: MacroStep | None,
    micro: MicroClusters,
    resolution: float,
    metric: str,
    last: Clustering | None = None,
) -> Clustering:
    """`last` is the same step's latest result, if there is one."""
    earlier = last.labels_of(micro.ids) if last and len(last.labels) else None
    labels = macro_labels(macro, micro, resolution, metric, earlier)
    return Clustering(micro, labels, resolution, metric, labels_noise(macro))


def macro_labels(
    macro: MacroStep | None,
    micro: MicroClusters,
    resolution: float,
    metric: str,
    earlier: Ints | None = None,
) -> Ints:
    """Each micro-cluster's cluster, or -1. The user's `macro` object is never changed."""
    count = len(micro.ids)
    if count == 0:
        return np.empty(0, np.int64)
    model = own_copy(macro, metric)
    settings = parameters(model)
    if (settings.get("n_clusters", settings.get("n_components")) or 0) >= count:
        return np.arange(count)  # too young a summary for the count asked for
    if count == 1 and not has_fit_parameter(model, "resolution"):
        return np.full(1, 0 if isinstance(model, Chameleon) or _fewest_rows(model) < 2 else -1)
    micro = none_weightless(micro)
    if isinstance(model, Chameleon):
        return chameleon_labels(model, micro, earlier)
    offered = {"sample_weight": micro.weights, "radii": micro.radii, "resolution": resolution}
    wanted = {name: value for name, value in offered.items() if has_fit_parameter(model, name)}
    try:
        model.fit(micro.centers.copy(), **wanted)
    except ValueError as error:
        # scikit-learn's errors in parameters are TypeErrors too.
        if isinstance(error, TypeError) or count > _fewest_rows(model):
            raise
        return np.full(count, -1)
    last = model[-1] if isinstance(model, Pipeline) else model
    labels = last.labels_ if hasattr(last, "labels_") else model.predict(micro.centers)
    return np.maximum(np.asarray(labels, np.int64), -1)


def own_copy(macro: MacroStep | None, metric: str) -> Any:
    return Chameleon(metric=metric) if macro is None else clone(macro, safe=False)


def none_weightless(micro: MicroClusters) -> MicroClusters:
    least = _LIGHTEST_SHARE * micro.weights.max() or 1.0
    return micro._replace(weights=np.maximum(micro.weights, least))


def _fewest_rows(step: MacroStep) -> int:
    """The largest count, such as `min_samples` or `n_components`, that a step is set to."""
    settings = step.get_params() if isinstance(step, BaseEstimator) else parameters(step)
    counts = [
        value
        for name, value in settings.items()
        if name.rpartition("__")[2].startswith(("n_", "min_")) and isinstance(value, Integral)
    ]
    return int(max(counts, default=0))
