"""CluStream's classic macro step: k-means on the centres, by weight."""

from typing import Any, Self

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans


class WeightedKMeans(ClusterMixin, BaseEstimator):
    """The best of `n_init` seeded runs of scikit-learn's k-means."""

    def __init__(self, n_clusters: int = 5, n_init: int = 5, random_state: int = 0) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:
        self.labels_ = KMeans(**self.get_params()).fit(X, sample_weight=sample_weight).labels_
        return self
