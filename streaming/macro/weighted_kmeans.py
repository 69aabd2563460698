"""CluStream's classic macro step: k-means on the centres, by weight."""

from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans


class WeightedKMeans(ClusterMixin, BaseEstimator):
    """The best of `n_init` seeded runs of scikit-learn's k-means.

    References
    ----------
    Aggarwal, Han, Wang and Yu, VLDB 2003.

    Examples
    --------
    >>> from streaming import CluStream
    >>> CluStream(WeightedKMeans(2)).partial_fit([[0], [1], [8], [9]]).n_clusters_
    2
    """

    def __init__(self, n_clusters: int = 5, n_init: int = 5, random_state: int = 0) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """`X` holds the micro-clusters' centres. The result is in `labels_`."""
        self.labels_ = KMeans(**self.get_params()).fit(X, sample_weight=sample_weight).labels_
        return self
