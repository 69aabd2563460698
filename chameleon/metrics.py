"""Agreement between a clustering and reference labels. Negative labels are noise."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_rand_score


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
    return float(adjusted_rand_score(reference[scored], predicted[scored]))


def best_ari(references: Iterable[ArrayLike], predicted: ArrayLike) -> float:
    """The highest `ari` over several labellings of the same points, all equally valid."""
    scores = [ari(reference, predicted) for reference in references]
    if not scores:
        raise ValueError("references is empty")
    return max(scores)
