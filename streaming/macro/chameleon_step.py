"""Chameleon as the macro step, with the micro-clusters' weights and radii shaping its graph."""

from dataclasses import replace

import numpy as np

from chameleon import Chameleon
from chameleon.cutting import JudgedCut, PolishedCut
from chameleon.runtime.arrays import Ints
from chameleon.search.metrics import NORMS
from streaming.macro.stand_ins import stand_ins
from streaming.macro.steady_cut import MOST_CLUSTERS, SteadyCut
from streaming.numbering import numbered
from streaming.summaries.micro_clusters import MicroClusters

_NEVER_NOISE = 3.0  # times the median weight of a micro-cluster


def chameleon_labels(model: Chameleon, micro: MicroClusters, earlier: Ints | None) -> Ints:
    """Label the micro-clusters. `model` is a copy, free to be changed.

    `earlier` is each one's cluster at the last step, or -1.
    """
    points, weights, radii, sources = stand_ins(micro, model.n_clusters)
    is_norm = isinstance(model.metric, str) and model.metric in NORMS
    if model.n_clusters and len(np.unique(points[:, 0])) < model.n_clusters:
        model.n_clusters = min(model.n_clusters, len(np.unique(points, axis=0)))
    found = model.fit(points, sample_weight=weights, radii=radii if is_norm else None).labels_
    if earlier is not None and not model.n_clusters:
        found = _steadied(model, earlier[sources])
    # Beside a flood of equal rows, even a heavy micro-cluster looks sparse.
    is_heavy = micro.weights > _NEVER_NOISE * max(np.median(micro.weights), 1)
    if (is_heavy[sources] & (found < 0)).any():
        model.noise = False
        found = np.where(is_heavy[sources] | (found >= 0), model.cut(model.n_clusters), -1)
    labels = _commonest(found, sources)
    # A cluster that won no vote takes the micro-cluster that gave it most points.
    for missing in np.setdiff1d(found[found >= 0], labels) if model.n_clusters else ():
        spare = np.bincount(labels + 1)[labels + 1] > (labels >= 0)
        given = np.bincount(sources[found == missing], minlength=len(labels))
        labels[np.argmax(spare * (1 + given))] = missing
    return labels


def _steadied(model: Chameleon, earlier: Ints) -> Ints:
    """The fitted model's labels, cut anew with a leaning towards the earlier ones."""
    cut, known = model.stages_["cutting"], earlier >= 0
    local = cut.local if type(cut) is JudgedCut else cut
    names, groups, _ = numbered(earlier[known])
    if type(local) is not PolishedCut or not 0 < len(names) <= MOST_CLUSTERS:
        return model.labels_
    of_vertices = np.full(model.graph_.n_vertices, -1)
    of_vertices[model.vertices_[known]] = groups
    steady = SteadyCut(**vars(local), earlier=of_vertices)
    model.cutting = steady if cut is local else replace(cut, local=steady)
    return model.cut(None)


def _commonest(found: Ints, sources: Ints) -> Ints:
    """The label that most of each micro-cluster's points got."""
    if len(found) == sources.max() + 1:
        return found.astype(np.int64)
    width = int(found.max()) + 2
    pairs, votes = np.unique(sources * width + found + 1, return_counts=True)
    owners, labels = np.divmod(pairs[np.lexsort((-votes, pairs // width))], width)
    return labels[np.diff(owners, prepend=-1) > 0] - 1
