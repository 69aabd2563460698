"""The Cluster Mapping Measure (Kremer et al., KDD 2011), for clusters given as labels."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.runtime.parameters import check_count
from streaming.summaries.inputs import checked_rows

_INSEPARABLE = 0.5  # classes more connected than this count as one
_ROWS_AT_ONCE = 256


def cmm(X: ArrayLike, truth: ArrayLike, predicted: ArrayLike, k: int = 2) -> float:
    """From 0 to 1: one less the penalties of the faults, as a share of the most they could be.

    Classes that run into each other count as one, and each cluster is mapped to its commonest
    class. A point that is missed, put in a cluster of another class, or is noise put in any
    cluster, costs more the better it is connected to its own class and the worse to that cluster's.

    Parameters
    ----------
    truth : array-like of shape (n_rows,)
        The true classes; negative ones are noise.
    predicted : array-like of shape (n_rows,)
        The labels to score; negative ones are noise.
    k : int
        The neighbours from which connectivity is judged.

    Examples
    --------
    >>> round(cmm([[0], [1], [8], [9]], [0, 0, 1, 1], [-1, -1, -1, -1]), 3)
    0.368
    """
    check_count("k", k)
    points = checked_rows(X)
    classes, clusters = np.maximum(truth, -1), np.asarray(predicted)
    if not len(points) or not classes.shape == clusters.shape == (len(points),):
        raise ValueError("X, truth and predicted must be equally long, and not empty")
    classes, connectivity = _separable_classes(points, classes, k)
    mapped = _mapped_classes(classes, clusters)

    to_own, penalties = np.ones(len(points)), ((clusters >= 0) & (mapped < 0)).astype(np.float64)
    for name, values in connectivity.items():
        to_own[classes == name] = values[classes == name]
        guests = (mapped == name) & (classes != name)
        penalties[guests] = 1 - values[guests]
        missed = (classes == name) & (clusters < 0)
        remoteness = np.ones(missed.sum())
        for cluster in np.unique(clusters[mapped == name]) if missed.any() else ():
            members = points[clusters == cluster]
            remoteness = np.minimum(remoteness, _remoteness(points[missed], members))
        penalties[missed] = 1 - np.exp(-remoteness)
    return float(1 - to_own @ penalties / to_own.sum())


def _separable_classes(points: Floats, classes: Ints, k: int) -> tuple[Ints, dict[int, Floats]]:
    """The classes, with the most connected merged in turn; and every point's connectivity to each.

    One class is as connected to another as the mean of the `k` points that are most so to both.
    """
    names = np.unique(classes[classes >= 0]).tolist()
    connectivity = {name: _connectivity(points, classes == name, k) for name in names}
    while len(names) > 1:
        table, ties = np.array([*connectivity.values()]), np.empty((len(names), len(names)))
        for row, name in enumerate(names):
            both = table[:, classes == name] * connectivity[name][classes == name]
            ties[row] = np.sort(both)[:, -k:].mean(axis=1)
        ties = np.triu(np.minimum(ties, ties.T), 1)
        if ties.max() <= _INSEPARABLE:
            break
        kept, dropped = (names[each] for each in divmod(int(ties.argmax()), len(names)))
        classes = np.where(classes == dropped, kept, classes)
        connectivity[kept] = _connectivity(points, classes == kept, k)
        del connectivity[dropped], names[names.index(dropped)]
    return classes, connectivity


def _connectivity(points: Floats, members: Mask, k: int) -> Floats:
    """1 where the class's nearest are as near as is usual in it, and then in inverse proportion."""
    tree, distances = KDTree(points[members]), np.empty(len(points))
    within = distances[members] = _neighbour_distances(tree, points[members], k, skip=1)
    distances[~members] = _neighbour_distances(tree, points[~members], k, skip=0)
    usual = within.mean() + within.std()
    return np.divide(usual, distances, out=np.ones(len(distances)), where=distances > usual)


def _remoteness(points: Floats, cluster: Floats) -> Floats:
    """The distance to a cluster's nearest member, as a share of that to its farthest."""
    blocks = np.array_split(points, -(-len(points) // _ROWS_AT_ONCE))
    tables = (cdist(block, cluster) for block in blocks)
    return np.concatenate([each.min(axis=1) / (each.max(axis=1) + 1e-300) for each in tables])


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
