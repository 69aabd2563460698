"""The hierarchy, steering, steadiness and the vote's ablations, on real sets that were left out."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors, kneighbors_graph

from chameleon import Chameleon
from chameleon.cutting import JudgedCut
from chameleon.experiments import Experiment, Named, grid
from chameleon.metrics import ari, cluster_count, dendrogram_purity
from chameleon.runtime.arrays import Floats, Ints
from paper.experiments import real_sets, sources
from paper.experiments.ablations import score_variant
from paper.experiments.real import UMAP_NEIGHBORS, leiden, leiden_at_count

KNOWN_ROWS, KEPT_SHARE = 3, 0.95
FIXED_COUNTS = (10, 20)
LEIDEN_RESOLUTION = 0.5  # the best of 0.25, 0.5 and 1 on these sets


def levels(quick: bool) -> Experiment:
    names = [real_sets.GENERATED] if quick else real_sets.real_names()
    return Experiment(score_set, grid(problem=names), inputs=real_sets.LEFT_OUT)


def leiden_peer(quick: bool) -> Experiment:
    names = [real_sets.GENERATED] if quick else real_sets.real_names()
    return Experiment(score_leiden, grid(problem=names))


def score_leiden(problem: str) -> dict[str, float]:
    """On UMAP's graph of exact neighbours."""
    points, truth, _ = real_sets.real_set(problem)
    if problem == real_sets.GENERATED:  # a quick run, which UMAP would compile for most of
        ties = kneighbors_graph(points, UMAP_NEIGHBORS)
    else:
        ties = _fuzzy_graph(points)
    at = partial(leiden, sparse.triu(ties).tocoo())
    return {
        "given": ari(truth, leiden_at_count(at, cluster_count(truth))),
        "auto": ari(truth, at(LEIDEN_RESOLUTION)),
    }


def _fuzzy_graph(points: Floats) -> sparse.coo_matrix:
    from umap.umap_ import fuzzy_simplicial_set

    distances, indices = NearestNeighbors().fit(points).kneighbors(points, UMAP_NEIGHBORS)
    lists = {"knn_indices": indices, "knn_dists": distances.astype(np.float32)}
    return fuzzy_simplicial_set(points, UMAP_NEIGHBORS, 0, "euclidean", **lists)[0]


def shapes(quick: bool) -> Experiment:
    """The same variants on the public suite and on generated problems."""
    chosen = [Named(*each) for each in variants().items()]
    return Experiment(
        score_variant, grid(problem=sources.problem_names(quick, 100), variant=chosen)
    )


def variants() -> dict[str, dict[str, Any]]:
    return {
        "default": {},
        "local cut alone": {"cutting": "polished"},
        "always a vote": {"cutting": JudgedCut(always=True)},
        **{f"k = {k}": {"n_neighbors": k} for k in FIXED_COUNTS},
    }


def score_set(problem: str) -> Iterator[dict[str, Any]]:
    points, truth, metric = real_sets.real_set(problem)
    recipe, count = real_sets.recipe_without(problem), cluster_count(truth)
    make = partial(Chameleon, metric=metric, recipe=recipe)
    scores = {}
    for name, options in variants().items():
        scores[name, "given"] = ari(truth, make(count, **options).fit_predict(points))
        scores[name, "auto"] = ari(truth, make(**options).fit_predict(points))

    model, rng = make().fit(points), np.random.default_rng(0)
    kept = rng.random(len(points)) < KEPT_SHARE
    scores["default", "steady"] = ari(model.labels_[kept], make().fit_predict(points[kept]))
    scores["default", "level"] = max(ari(truth, each) for each in model.levels_)
    scores["default", "purity"] = dendrogram_purity(model.dendrogram(), truth)
    scores["Ward", "purity"] = dendrogram_purity(linkage(points, "ward"), truth)

    known = _few_known(points, truth, rng)
    others, rows = np.where(known < 0, truth, -1), np.flatnonzero(known >= 0)
    nearest = KNeighborsClassifier(1).fit(points[rows], known[rows]).predict(points)
    scores["nearest", "known"] = ari(others, nearest)
    scores["default", "known"] = ari(others, make().fit_predict(points, known=known))
    scores["with the count", "known"] = ari(others, make(count).fit_predict(points, known=known))
    for (method, measure), score in scores.items():
        yield {"method": method, "measure": measure, "score": score}


def _few_known(points: Floats, truth: Ints, rng: np.random.Generator) -> Ints:
    known, distinct = np.full(len(truth), -1), np.unique(points, axis=0, return_index=True)[1]
    for label in np.unique(truth[truth >= 0]):
        known[rng.permutation(distinct[truth[distinct] == label])[:KNOWN_ROWS]] = label
    return known


EXPERIMENTS = (levels, leiden_peer, shapes)
