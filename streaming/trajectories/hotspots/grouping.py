"""Groups weighted places into hotspots: by the published k-means, or by Chameleon."""

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans

from chameleon import Chameleon
from chameleon.runtime.arrays import Floats, Ints

_MOST_CLUSTERS = 50


def kmeans_labels(xy: Floats, weights: Ints) -> Ints:
    """k-means for K from 2 up, for as long as the validity index falls."""
    labels, lowest = np.zeros(len(xy), np.int64), np.inf
    # With a cluster for each place the index is trivially zero, so K stays below that.
    for count in range(2, min(len(xy), _MOST_CLUSTERS + 1)):
        model = KMeans(count, n_init=3, random_state=0).fit(xy, sample_weight=weights)
        validity = model.inertia_ / pdist(model.cluster_centers_, "sqeuclidean").min()
        if validity >= lowest:
            break
        labels, lowest = model.labels_.astype(np.int64), validity
    return labels


def chameleon_labels(xy: Floats, weights: Ints) -> Ints:
    """Clusters of any shape; scattered places are -1."""
    if len(xy) < 3:
        return np.zeros(len(xy), np.int64)
    return Chameleon(noise=True).fit(xy, sample_weight=weights).labels_


GROUPINGS = {"kmeans": kmeans_labels, "chameleon": chameleon_labels}
