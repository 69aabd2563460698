"""Chameleon as the macro step: it clusters points drawn from the micro-clusters.

Each micro-cluster gives points in proportion to its weight, spread by its radius. The graph then
sees the stream's density and the micro-clusters' overlap, as it would in a sample of the stream.
"""

import numpy as np

from chameleon import Chameleon
from chameleon.arrays import Ints
from streaming.summaries.store import MicroClusters

POINTS_EACH, FEWEST_POINTS, MOST_POINTS = 3.0, 400, 20_000
SPREAD, BLUR = 1.0, 1.0  # a point's offset, in its micro-cluster's radii and in resolutions


def resampled_labels(model: Chameleon, micro: MicroClusters, resolution: float) -> Ints:
    """Label each micro-cluster as most of its points were, or as its centre would be."""
    count, n_features = micro.centers.shape
    rng = np.random.default_rng(0)
    size = max(min(POINTS_EACH * count, MOST_POINTS), FEWEST_POINTS, 10 * (model.n_clusters or 0))
    weights = micro.weights if micro.weights.any() else np.ones(count)
    totals = np.round(np.cumsum(weights) * (size / weights.sum())).astype(np.int64)
    sources = np.repeat(np.arange(count), np.diff(totals, prepend=0))
    spreads = np.hypot(SPREAD * micro.radii, BLUR * resolution) / np.sqrt(n_features)
    points = micro.centers[sources] + spreads[sources, None] * rng.standard_normal(
        (len(sources), n_features)
    )
    if (
        model.n_clusters
        and len(np.unique(points, axis=0) if not spreads.all() else points) < model.n_clusters
    ):
        points, sources = micro.centers, np.arange(count)
    drawn = model.fit(points).labels_
    labels = model.predict(micro.centers)
    # A small cluster may hold no centre; it takes the micro-cluster that gave it most points.
    for missing in np.setdiff1d(drawn[drawn >= 0], labels) if model.n_clusters else ():
        spare = np.bincount(labels + 1)[labels + 1] > (labels >= 0)
        labels[np.argmax(spare * (1 + np.bincount(sources[drawn == missing], minlength=count)))] = (
            missing
        )
    return labels
