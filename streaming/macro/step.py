"""Runs any macro clusterer on any summary."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from chameleon import Chameleon
from chameleon.runtime.arrays import Ints
from streaming.macro.chameleon_step import chameleon_labels
from streaming.summaries.micro_clusters import MicroClusters

_LIGHTEST_SHARE = 1e-12  # of the heaviest; what has faded to nothing still needs a cluster


def check_macro(macro: Any) -> None:
    if macro is not None and (isinstance(macro, type) or not hasattr(macro, "fit")):
        raise ValueError(f"macro must be a clusterer such as Chameleon(); got {macro!r}")


def macro_labels(macro: Any, micro: MicroClusters, resolution: float, metric: str) -> Ints:
    """Each micro-cluster's cluster, or -1. The user's `macro` object is never changed."""
    count = len(micro.ids)
    if count == 0:
        return np.empty(0, np.int64)
    model = Chameleon(metric=metric) if macro is None else clone(macro, safe=False)
    if (getattr(model, "n_clusters", getattr(model, "n_components", None)) or 0) >= count:
        return np.arange(count)  # too young a summary for the count asked for
    if count == 1 and not has_fit_parameter(model, "resolution"):
        return np.zeros(1, np.int64)
    weights = np.maximum(micro.weights, _LIGHTEST_SHARE * micro.weights.max() or 1.0)
    if isinstance(model, Chameleon):
        return chameleon_labels(model, micro.centers, weights, micro.radii)
    offered = {"sample_weight": weights, "radii": micro.radii, "resolution": resolution}
    model.fit(
        micro.centers.copy(), **{k: v for k, v in offered.items() if has_fit_parameter(model, k)}
    )
    labels = model.labels_ if hasattr(model, "labels_") else model.predict(micro.centers)
    return np.maximum(np.asarray(labels, np.int64), -1)
