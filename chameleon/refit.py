"""Fits both models for k to a user's data."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from statsmodels.regression.linear_model import OLS

from chameleon.estimator import Chameleon
from chameleon.graph.neighbor_count.connecting import (
    PROBE,
    ConnectingModel,
    component_predictors,
    polynomial_terms,
)
from chameleon.graph.neighbor_count.connectivity import smallest_connecting
from chameleon.graph.neighbor_count.quality import (
    COUNTS,
    NEIGHBOR_COST,
    QualityModel,
    describe,
    quality_terms,
)
from chameleon.graph.search import Index, build_index
from chameleon.metrics import ari, best_ari, cluster_count
from chameleon.runtime.arrays import Floats, Ints


def fit_connecting_model(
    datasets: Iterable[Any], metric: Any = "euclidean", metric_params: Any = None
) -> ConnectingModel:
    """Fit the first guess of ``n_neighbors="connected"`` to unlabelled data sets.

    Parameters
    ----------
    datasets : iterable of array
        The rows of each set.
    metric : str or callable
        As for `Chameleon`.
    metric_params : dict, optional
        Settings of the metric.

    Returns
    -------
    ConnectingModel
        To pass as `n_neighbors`.
    """
    indexes = list(_indexes(list(datasets), metric, metric_params))

    def coefficients(mutual: bool) -> list[float]:
        predictors = np.array([component_predictors(index, mutual) for index in indexes])
        smallest = [smallest_connecting(index, mutual, 2 * PROBE) for index in indexes]
        return OLS(smallest, polynomial_terms(predictors, mutual)).fit().params.tolist()

    return ConnectingModel(union=coefficients(False), mutual=coefficients(True))


def fit_quality_model(
    problems: Iterable[tuple[Any, Ints]],
    estimator: Chameleon | None = None,
    *,
    counts: Sequence[int] = COUNTS,
    geometry: bool = False,
    neighbor_cost: float = NEIGHBOR_COST,
) -> QualityModel:
    """Fit the choice of ``n_neighbors="auto"`` to labelled problems.

    Parameters
    ----------
    problems : iterable of (X, labels)
        Rows and their true labels, where -1 is noise.
    estimator : Chameleon, optional
        Gives the other settings with which each problem is clustered.
    counts : sequence of int
        The values of k to try on each problem; at least three different ones.
    geometry : bool
        Whether the model reads the data's geometry as well as its size.
    neighbor_cost : float
        The ARI that one more neighbour must gain on large data, to repay its time.

    Returns
    -------
    QualityModel
        To pass as `n_neighbors`.
    """
    if len(set(counts)) < 3:
        raise ValueError(f"counts must hold at least 3 different values; got {counts!r}")
    problems, estimator = list(problems), estimator or Chameleon()
    indexes = _indexes([X for X, _ in problems], estimator.metric, estimator.metric_params)
    features = [describe(index, geometry) for index in indexes]
    scores = [score_counts(X, [labels], estimator, counts) for X, labels in problems]
    return regress_quality(np.array(features), np.array(scores), counts, neighbor_cost)


def score_counts(
    X: Any, references: list[Ints], estimator: Chameleon, counts: Sequence[int]
) -> Floats:
    """At each k, the mean of the ARI with the count of clusters given and the ARI without."""
    scores = []
    for k in counts:
        model = clone(estimator).set_params(n_clusters=None, n_neighbors=k).fit(X)
        most = model.graph_.n_vertices
        given = max(ari(each, model.cut(min(cluster_count(each), most))) for each in references)
        scores.append((given + best_ari(references, model.labels_)) / 2)
    return np.array(scores)


def regress_quality(
    features: Floats,
    scores: Floats,
    counts: Sequence[int] = COUNTS,
    neighbor_cost: float = NEIGHBOR_COST,
) -> QualityModel:
    """Fit to a row of features and a row of scores for each problem."""
    terms = np.array([quality_terms(row, np.array(counts)) for row in features])
    # Centring within each problem is a fixed effect: how hard a problem is says nothing about k.
    terms -= terms.mean(axis=1, keepdims=True)
    gains = scores - scores.mean(axis=1, keepdims=True)
    is_used = np.r_[True, np.ptp(features, axis=0) > 0]  # a constant feature gets no coefficient
    design, fitted = np.concatenate(terms)[:, is_used.repeat(2)], np.zeros((len(is_used), 2))
    fitted[is_used] = OLS(gains.ravel(), design).fit().params.reshape(-1, 2)
    lowest, highest = features.min(axis=0).tolist(), features.max(axis=0).tolist()
    return QualityModel([*map(int, counts)], fitted.tolist(), lowest, highest, neighbor_cost)


def _indexes(datasets: list[Any], metric: Any, metric_params: Any) -> Iterator[Index]:
    if not datasets:
        raise ValueError("there is no data set to fit to")
    for number, X in enumerate(datasets):
        index = build_index(X, metric, metric_params)
        if index.n_vertices < 3:
            raise ValueError(f"data set {number} has fewer than 3 distinct rows")
        yield index
