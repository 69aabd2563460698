"""DenStream's classic macro step: DBSCAN's reachability between micro-clusters."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, ClusterMixin

from streaming.summaries.inputs import check_number, checked_rows

MOST_PAIRS = 100_000_000


class Reachability(ClusterMixin, BaseEstimator):
    """Joins core micro-clusters whose centres are within reach; others follow the nearest core.

    Parameters
    ----------
    reach : float
        In units of the summary's resolution: epsilon for DenStream, otherwise the mean radius.
    core_weight : float
        The weight from which a micro-cluster is a core; μ in the DenStream paper.
    """

    def __init__(self, reach: float = 2.0, core_weight: float = 2.0) -> None:
        self.reach = reach
        self.core_weight = core_weight

    def fit(
        self, X: Any, y: object = None, sample_weight: Any = None, resolution: float = 1.0
    ) -> Self:
        """Cluster the micro-clusters, and set `labels_`.

        Parameters
        ----------
        X : array of shape (n_micro_clusters, n_features)
            The centres of the micro-clusters.
        y : None
            Not read; it is there for scikit-learn's pipelines.
        sample_weight : array of shape (n_micro_clusters,), optional
            Their weights.
        resolution : float
            The length that `reach` is a multiple of.

        Returns
        -------
        self
        """
        check_number("reach", self.reach, above=0)
        check_number("core_weight", self.core_weight, above=0)
        centres, reach = checked_rows(X), self.reach * resolution
        weights = np.ones(len(centres)) if sample_weight is None else np.asarray(sample_weight)
        cores = KDTree(centres[weights >= self.core_weight])
        if cores.n**2 > MOST_PAIRS and (count := cores.count_neighbors(cores, reach)) > MOST_PAIRS:
            raise ValueError(f"{count:,} pairs are within reach, over {MOST_PAIRS:,}; lower reach")
        pairs = cores.query_pairs(reach, output_type="ndarray")
        links = sparse.coo_array((np.ones(len(pairs), bool), pairs.T), shape=(cores.n, cores.n))
        core_labels = np.r_[connected_components(links, directed=False)[1], -1]
        distances, nearest = cores.query(centres)
        self.labels_ = np.where(distances <= reach, core_labels[nearest], -1)
        return self
