"""The Cluster Mapping Measure (Kremer et al., KDD 2011), for clusters given as labels."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.parameters import check_count
from streaming.summaries.inputs import checked_rows


def cmm(X: ArrayLike, truth: ArrayLike, predicted: ArrayLike, k: int = 2) -> float:
    """From 0 to 1: one less the penalties of the faults, as a share of the most they could be.

    Each cluster is mapped to its commonest class. A point that is missed, put in a cluster of
    another class, or is noise put in any cluster, costs more the better it is connected to its
    own class and the worse to that cluster's. Connectivity is judged from `k` neighbours.
    Negative labels are noise.

    Examples
    --------
    >>> cmm([[0], [1], [8], [9]], [0, 0, 1, 1], [5, 5, 7, -1])
    0.75
    """
    check_count("k", k)
    points = checked_rows(X)
    classes, clusters = np.maximum(truth, -1), np.asarray(predicted)
    if not len(points) or not classes.shape == clusters.shape == (len(points),):
        raise ValueError("X, truth and predicted must be equally long, and not empty")
    mapped = _mapped_classes(classes, clusters)
    faulty = np.where(clusters < 0, classes >= 0, (classes < 0) | (mapped != classes))

    to_own, to_mapped = np.zeros(len(points)), np.zeros(len(points))
    for name in np.unique(classes):
        members = classes == name
        tree = KDTree(points[members])
        within = _neighbour_distances(tree, points[members], k, skip=1)
        to_own[members] = _connectivity(within, within.mean())
        if name >= 0:
            guests = faulty & (mapped == name)
            distances = _neighbour_distances(tree, points[guests], k, skip=0)
            to_mapped[guests] = _connectivity(distances, within.mean())
    return float(1 - (faulty * to_own * (1 - to_mapped)).sum() / to_own.sum())


def _mapped_classes(classes: Ints, clusters: Ints) -> Ints:
    """The class that each point's cluster stands for; -1 if it has no cluster or that no class."""
    mapped = np.full(len(classes), -1)
    for cluster in np.unique(clusters[(clusters >= 0) & (classes >= 0)]):
        members = clusters == cluster
        names, counts = np.unique(classes[members & (classes >= 0)], return_counts=True)
        mapped[members] = names[counts.argmax()]
    return mapped


def _neighbour_distances(tree: KDTree, points: Floats, k: int, skip: int) -> Floats:
    """The mean distance to the `k` nearest, after the first `skip`: a member finds itself."""
    ranks = list(range(skip + 1, min(k + skip, tree.n) + 1))
    return tree.query(points, ranks)[0].mean(axis=1) if ranks else np.zeros(len(points))


def _connectivity(distances: Floats, usual: float) -> Floats:
    return np.divide(usual, distances, out=np.ones(len(distances)), where=distances > usual)
