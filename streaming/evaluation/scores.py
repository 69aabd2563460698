"""The scores of one window of a stream. Negative labels are noise; an undefined score is NaN."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from sklearn import metrics

from chameleon.metrics import cluster_count
from chameleon.runtime.arrays import Floats, Ints
from streaming.cmm import cmm


class _Rows(NamedTuple):
    points: Floats
    truth: Ints
    predicted: Ints


def _agreements(truth: Ints, predicted: Ints) -> dict[str, float]:
    """Purity and the Rand indices, from one table of counts.

    scikit-learn checks and tabulates the labels anew for each score, which for a small window
    takes longer than the clustering.
    """
    predicted = predicted[truth >= 0]
    _, classes, class_sizes = np.unique(truth[truth >= 0], return_inverse=True, return_counts=True)
    placed, width = predicted >= 0, len(class_sizes)
    clusters = np.unique(predicted[placed], return_inverse=True)[1]
    cells, counts = np.unique(clusters * width + classes[placed], return_counts=True)
    firsts = np.flatnonzero(np.diff(cells // width, prepend=-1))
    largest, sizes = np.maximum.reduceat(counts, firsts), np.add.reduceat(counts, firsts)
    # A point called noise is in no pair, as in `chameleon.metrics.ari`.
    both, in_clusters, in_classes, pairs = (
        int((each * (each - 1)).sum())
        for each in (counts, sizes, class_sizes, np.array([len(classes)]))
    )
    wrong = in_clusters + in_classes - 2 * both
    by_chance = in_clusters + in_classes - 2 * in_clusters * in_classes / max(pairs, 1)
    return {
        # Noise counts as wrong: as clusters of their own, its points would be perfectly pure.
        "purity": float(largest.sum() / len(classes)),
        "rand": 1 - wrong / pairs if wrong else 1.0,
        "ari": 1 - wrong / by_chance if wrong else 1.0,
    }


def _ami(rows: _Rows) -> float:
    """Each point called noise counts as a cluster of its own."""
    truth, predicted = rows.truth[rows.truth >= 0], rows.predicted[rows.truth >= 0]
    alone = -np.cumsum(predicted < 0, dtype=int)
    return metrics.adjusted_mutual_info_score(truth, np.where(predicted < 0, alone, predicted))


def _ssq(rows: _Rows) -> float:
    placed = rows.predicted >= 0
    _, groups, sizes = np.unique(rows.predicted[placed], return_inverse=True, return_counts=True)
    offsets = (x - (np.bincount(groups, x) / sizes)[groups] for x in rows.points[placed].T)
    return sum(x @ x for x in offsets) if len(sizes) else np.nan


def silhouette_widths(points: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """The silhouettes and labels of the points in clusters; none where they are undefined."""
    points, labels = points[labels >= 0], labels[labels >= 0]
    if not 1 < cluster_count(labels) < len(labels):
        return np.empty(0), labels[:0]
    # scikit-learn expands the squared distances, which loses them far from the origin.
    return metrics.silhouette_samples(points - points.mean(axis=0), labels), labels


def _silhouette(rows: _Rows) -> float:
    widths, _ = silhouette_widths(rows.points, rows.predicted)
    return widths.mean() if len(widths) else np.nan


_SCORERS: dict[str, Callable[[_Rows], float]] = {
    "ami": _ami,
    "ssq": _ssq,
    "silhouette": _silhouette,
    "cmm": lambda rows: cmm(*rows),
}
AGREEMENTS = ("purity", "rand", "ari")
SCORES = (*AGREEMENTS, *_SCORERS)
LABEL_FREE = ("ssq", "silhouette")
_QUADRATIC = ("silhouette", "cmm")


def chosen_scores(names: str | Iterable[str] | None, labelled: bool) -> tuple[str, ...]:
    """The checked names; by default all that can be had."""
    possible = SCORES if labelled else LABEL_FREE
    chosen = possible if names is None else (names,) if isinstance(names, str) else tuple(names)
    for name in chosen:
        if name not in SCORES:
            raise ValueError(f"scores must be among {SCORES}; got {name!r}")
        if name not in possible:
            raise ValueError(f"the score {name!r} needs true labels")
    return chosen


def sampled_rows(n_rows: int, size: int | None, seed: int) -> Ints:
    if size is None or n_rows <= size:
        return np.arange(n_rows)
    return np.random.default_rng(seed).choice(n_rows, size, replace=False)


def score_window(
    names: Iterable[str], points: Floats, truth: Ints | None, predicted: Ints, sample: Ints
) -> dict[str, float]:
    """The named scores; the quadratic ones are taken on the rows in `sample`."""
    rows = _Rows(points, np.full(len(points), -1) if truth is None else truth, predicted)
    some = _Rows(*(column[sample] for column in rows))
    scores, labelled = dict.fromkeys(names, np.nan), (rows.truth >= 0).any()
    if labelled and (wanted := scores.keys() & AGREEMENTS):
        found = _agreements(rows.truth, predicted)
        scores |= {name: found[name] for name in wanted}
    for name in scores.keys() & (_SCORERS if labelled else LABEL_FREE):
        scores[name] = float(_SCORERS[name](some if name in _QUADRATIC else rows))
    return scores
