"""Chameleon as the macro step, with the micro-clusters' weights and radii shaping its graph."""

import numpy as np

from chameleon import Chameleon
from chameleon.graph.search.metrics import NORMS
from chameleon.runtime.arrays import Floats, Ints

FEWEST_VERTICES = 150  # a neighbour graph of fewer says too little


def chameleon_labels(model: Chameleon, centres: Floats, weights: Floats, radii: Floats) -> Ints:
    """Label the micro-clusters. `model` is a copy, free to be changed."""
    points, masses, reaches, sources = vertices_for(centres, weights, radii)
    is_norm = isinstance(model.metric, str) and model.metric in NORMS
    if model.n_clusters and not radii.all():
        model.n_clusters = min(model.n_clusters, len(np.unique(points, axis=0)))
    found = model.fit(points, sample_weight=masses, radii=reaches if is_norm else None).labels_
    labels = found[: len(centres)].copy()
    # A cluster of satellites alone takes the micro-cluster that gave it most of them.
    for missing in np.setdiff1d(found[found >= 0], labels) if model.n_clusters else ():
        spare = np.bincount(labels + 1)[labels + 1] > (labels >= 0)
        given = np.bincount(sources[found == missing], minlength=len(centres))
        labels[np.argmax(spare * (1 + given))] = missing
    return labels


def vertices_for(
    centres: Floats, weights: Floats, radii: Floats
) -> tuple[Floats, Floats, Floats, Ints]:
    """The centres and, if they are few, seeded points around the heavy ones.

    Return their positions, weights and radii, and the micro-cluster that each came from.
    """
    count, width = centres.shape
    totals = np.round(np.cumsum(weights) / weights.sum() * max(FEWEST_VERTICES - count, 0))
    sources = np.repeat(np.arange(count), np.diff(totals, prepend=0).astype(np.int64))
    offsets = np.random.default_rng(0).standard_normal((len(sources), width)) / np.sqrt(width)
    satellites = centres[sources] + radii[sources, None] * offsets
    sources = np.r_[np.arange(count), sources]
    pieces = np.bincount(sources)[sources]
    points = np.vstack([centres, satellites])
    return points, weights[sources] / pieces, radii[sources] / np.sqrt(pieces), sources
