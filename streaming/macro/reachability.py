"""DenStream's classic macro step: DBSCAN's reachability between micro-clusters."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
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

    References
    ----------
    Cao, Ester, Qian and Zhou, SDM 2006.

    Examples
    --------
    >>> Reachability().fit([[0], [1], [9]], sample_weight=[3, 1, 1]).labels_.tolist()
    [0, 0, -1]
    """

    def __init__(self, reach: float = 2.0, core_weight: float = 2.0) -> None:
        self.reach = reach
        self.core_weight = core_weight

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        resolution: float = 1.0,
    ) -> Self:
        """`X` holds the micro-clusters' centres. The result is in `labels_`; -1 is noise.

        Parameters
        ----------
        resolution : float
            The length that `reach` is a multiple of.
        """
        check_number("reach", self.reach, above=0)
        check_number("core_weight", self.core_weight, above=0)
        centres, reach = checked_rows(X), self.reach * resolution
        weights = np.ones(len(centres)) if sample_weight is None else np.asarray(sample_weight)
        cores = KDTree(centres[weights >= self.core_weight])
        count = cores.count_neighbors(cores, reach) if cores.n**2 > MOST_PAIRS else 0
        if count > MOST_PAIRS:
            raise ValueError(f"{count:,} pairs are within reach, over {MOST_PAIRS:,}; lower reach")
        pairs = cores.query_pairs(reach, output_type="ndarray")
        links = sparse.coo_array((np.ones(len(pairs), bool), pairs.T), shape=(cores.n, cores.n))
        core_labels = np.r_[connected_components(links, directed=False)[1], -1]
        distances, nearest = cores.query(centres)
        self.labels_ = np.where(distances <= reach, core_labels[nearest], -1)
        return self
