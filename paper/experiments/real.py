"""Chameleon beside its peers on real images, texts, cells and tables."""

import random
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import HDBSCAN, KMeans

from chameleon import Chameleon
from chameleon.experiments import Experiment, grid, scoring
from chameleon.metrics import ari, cluster_count
from chameleon.runtime.arrays import Floats, Ints
from paper.experiments import methods, real_sets

Found = Iterator[tuple[str, str, Ints]]  # the method, its mode, and its labels
RESOLUTIONS = (0.25, 0.5, 1)
UMAP_NEIGHBORS = 15


def real(quick: bool) -> Experiment:
    if quick:
        return Experiment(score_family, grid(problem=real_sets.GENERATED, family="plain"))
    cells = grid(problem=real_sets.real_names(), family=FAMILIES)
    return Experiment(score_family, cells, inputs=real_sets.LEFT_OUT)


def score_family(problem: str, family: str) -> Iterator[dict[str, Any]]:
    """Rows that a peer calls noise take their nearest cluster, which raises its score."""
    points, truth = real_sets.real_set(problem)[:2]
    with warnings.catch_warnings(action="ignore"):  # of disconnected graphs and repeated rows
        for method, mode, found in FAMILIES[family](problem, points, cluster_count(truth)):
            score = ari(truth, scoring.without_noise(points, found))
            yield {"method": method, "mode": mode, "ari": score, "clusters": cluster_count(found)}


def _chameleon(name: str, points: Floats, count: int) -> Found:
    recipes = {"Chameleon, left out": real_sets.recipe_without(name), "Chameleon, as shipped": None}
    metric = real_sets.real_set(name).metric
    for method, recipe in recipes.items():
        for mode, given in ("given", count), ("auto", None):
            yield method, mode, Chameleon(given, metric=metric, recipe=recipe).fit_predict(points)


def _plain(name: str, points: Floats, count: int) -> Found:
    for method in ("k-means", "Genie", "Lumbermark"):
        yield method, "given", methods.CUTS[method](points)(count)
    yield "HDBSCAN", "auto", methods.hdbscan(points, 0.01)


def _umap(name: str, points: Floats, count: int) -> Found:
    from umap import UMAP

    umap = UMAP(UMAP_NEIGHBORS, n_components=5, min_dist=0, random_state=0)
    layout = umap.fit_transform(points)
    yield "UMAP + k-means", "given", KMeans(count, n_init=3, random_state=0).fit_predict(layout)
    for label, size in ("10 rows", 10), ("1%", max(10, len(points) // 100)):
        yield f"UMAP + HDBSCAN, {label}", "auto", HDBSCAN(size, copy=True).fit_predict(layout)
    at = partial(leiden, sparse.triu(umap.graph_).tocoo())
    yield "Leiden", "given", leiden_at_count(at, count)
    for resolution in RESOLUTIONS:
        yield f"Leiden, resolution {resolution}", "auto", at(resolution)


def leiden(ties: sparse.csr_array, resolution: float) -> Ints:
    import igraph

    random.seed(0)  # igraph draws from Python's generator
    graph = igraph.Graph(ties.shape[0], np.column_stack([ties.row, ties.col]))
    found = graph.community_leiden("modularity", ties.data.tolist(), resolution)
    return np.array(found.membership)


def leiden_at_count(at: Callable[[float], Ints], count: int, least_share: float = 0) -> Ints:
    """Bisect the resolution, and keep the result whose count is nearest.

    Clusters under `least_share` of an equal share are not counted.
    """

    def counted(labels: Ints) -> int:
        return int(np.count_nonzero(np.bincount(labels) > least_share * len(labels) / count))

    low, high, tried = 1e-3, 1e3, []
    for _ in range(14):
        tried.append(at(middle := (low * high) ** 0.5))
        if (found := counted(tried[-1])) == count:
            break
        low, high = (middle, high) if found < count else (low, middle)
    return min(tried, key=lambda labels: abs(counted(labels) - count))


def _evoc(name: str, points: Floats, count: int) -> Found:
    from evoc import EVoC

    if points.shape[1] > 3:  # it fails on fewer
        yield "EVoC", "auto", EVoC(random_state=0).fit_predict(points.astype(np.float32))


# The methods of a family share work, such as one UMAP.
FAMILIES = {"Chameleon": _chameleon, "plain": _plain, "UMAP": _umap, "EVoC": _evoc}
EXPERIMENTS = (real,)
