"""CluStream's classic macro step: k-means on the centres, by weight."""

from typing import Any, Self

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans


class WeightedKMeans(ClusterMixin, BaseEstimator):
    """The best of `n_init` seeded runs of scikit-learn's k-means.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    n_init : int
        How many runs to choose from.
    random_state : int
        Seeds the runs.
    """

    def __init__(self, n_clusters: int = 5, n_init: int = 5, random_state: int = 0) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:
        """Cluster the micro-clusters, and set `labels_`.

        Parameters
        ----------
        X : array of shape (n_micro_clusters, n_features)
            The centres of the micro-clusters.
        y : None
            Not read; it is there for scikit-learn's pipelines.
        sample_weight : array of shape (n_micro_clusters,), optional
            Their weights.

        Returns
        -------
        self
        """
        self.labels_ = KMeans(**self.get_params()).fit(X, sample_weight=sample_weight).labels_
        return self
