"""Agreement of a clustering or a tree with reference labels. Negative labels are noise."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from chameleon.runtime.arrays import Ints


def cluster_count(labels: ArrayLike) -> int:
    """The number of clusters, noise aside."""
    return int((np.unique(np.asarray(labels)) >= 0).sum())


def ari(reference: ArrayLike, predicted: ArrayLike) -> float:
    """The adjusted Rand index over the points that the reference does not call noise.

    Each point predicted as noise counts as a cluster of its own, so a method cannot gain by
    discarding the hard points, or by using the noise label as one more cluster.

    Returns
    -------
    float
        1 for full agreement, and about 0 for chance.

    Examples
    --------
    >>> ari([0, 0, 1, 1, -1], [1, 1, 0, 0, 0])
    1.0
    >>> round(ari([0, 0, 1, 1], [0, 0, -1, -1]), 3)
    0.571
    """
    return float(adjusted_rand_score(*scored_rows(reference, predicted)))


def ami(reference: ArrayLike, predicted: ArrayLike) -> float:
    """The adjusted mutual information, with noise treated as in `ari`.

    It is normalised by the mean of the two entropies: 1 for full agreement, about 0 for chance.

    Examples
    --------
    >>> ami([0, 0, 1, 1, -1], [1, 1, 0, 0, 0])
    1.0
    """
    return float(adjusted_mutual_info_score(*scored_rows(reference, predicted)))


def scored_rows(reference: ArrayLike, predicted: ArrayLike) -> tuple[Ints, Ints]:
    """Both labellings without the reference's noise, and predicted noise as clusters of one."""
    reference, predicted = np.asarray(reference), np.asarray(predicted)
    if reference.ndim != 1 or reference.shape != predicted.shape:
        raise ValueError(
            "reference and predicted must be 1-D and equally long, "
            f"got shapes {reference.shape} and {predicted.shape}"
        )
    scored = reference >= 0
    if not scored.any():
        raise ValueError("the reference has no point outside noise, so there is nothing to score")
    singletons = -1 - np.arange(len(predicted))
    predicted = np.where(predicted < 0, singletons, predicted)
    return reference[scored], predicted[scored]


def best_ari(references: Iterable[ArrayLike], predicted: ArrayLike) -> float:
    """The highest `ari` over several labellings of the same points, all equally valid."""
    scores = [ari(reference, predicted) for reference in references]
    if not scores:
        raise ValueError("references is empty")
    return max(scores)


def dendrogram_purity(linkage: ArrayLike, reference: ArrayLike) -> float:
    """How well a tree keeps each class together, from 0 to 1, whatever the cut.

    For two rows of one class, take that class's share of the smallest subtree that holds both.
    This is its exact mean over all such pairs, in O(n log n) time.

    Parameters
    ----------
    linkage : array-like of shape (n_rows - 1, 4) or (n_rows - 1, 2)
        SciPy's linkage over the rows, or scikit-learn's `children_`. Heights play no part.
    reference : array-like of shape (n_rows,)
        Rows with a negative label count neither in pairs nor in subtrees.

    References
    ----------
    Heller and Ghahramani, "Bayesian hierarchical clustering", ICML, 2005.

    Examples
    --------
    >>> tree = [[0, 1], [2, 3], [4, 5]]
    >>> dendrogram_purity(tree, [0, 0, 1, 1]), dendrogram_purity(tree, [0, 1, 0, 1])
    (1.0, 0.5)
    """
    labels = np.asarray(reference)
    if labels.ndim != 1 or labels.dtype.kind not in "biuf":
        raise ValueError("the reference must be 1-D, with a number for each row")
    merges = _merges(linkage, len(labels))
    # For each subtree that is not merged yet, its rows in each class, and their sum.
    classes = {row: {label: 1} if label >= 0 else {} for row, label in enumerate(labels.tolist())}
    sizes = [len(counts) for counts in classes.values()]
    total, n_pairs = 0.0, 0
    for node, (left, right) in enumerate(merges.tolist(), len(labels)):
        sizes.append(sizes[left] + sizes[right])
        fewer, more = sorted((classes.pop(left), classes.pop(right)), key=len)
        for label, count in fewer.items():
            others = more.get(label, 0)
            more[label] = count + others
            n_pairs += count * others
            total += count * others * more[label] / sizes[node]
        classes[node] = more
    if not n_pairs:
        raise ValueError("no two rows of the reference share a class, so there is nothing to score")
    return total / n_pairs


def _merges(linkage: ArrayLike, n_rows: int) -> Ints:
    tree = np.asarray(linkage)
    if tree.shape not in ((n_rows - 1, 2), (n_rows - 1, 4)):
        raise ValueError(
            f"a linkage over {n_rows} rows has shape ({n_rows - 1}, 4); got {tree.shape}. "
            "For a Chameleon pass dendrogram(), since the leaves of linkage_ are parts"
        )
    children = tree[:, :2]
    is_each_once = np.array_equal(np.sort(children, axis=None), np.arange(2 * n_rows - 2))
    if not is_each_once or (children.max(axis=1) >= n_rows + np.arange(n_rows - 1)).any():
        raise ValueError("the linkage is no tree: it must merge each node once, after making it")
    return children.astype(np.int64)
