"""The scores of one window of a stream. Negative labels are noise; an undefined score is NaN."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import metrics

from chameleon.runtime.arrays import Floats, Ints
from streaming.cmm import cmm
from streaming.numbering import numbered

_DISTANCES_PER_BLOCK = 1 << 18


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
    _, classes, class_sizes = numbered(truth[truth >= 0])
    placed, width = predicted >= 0, len(class_sizes)
    clusters = numbered(predicted[placed])[1]
    cells, _, counts = numbered(clusters * width + classes[placed])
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
    _, groups, sizes = numbered(rows.predicted[placed])
    offsets = (
        x - (np.bincount(groups, x) / sizes)[groups] for x in rows.points.compress(placed, axis=0).T
    )
    return sum(x @ x for x in offsets) if len(sizes) else np.nan


def silhouette_widths(points: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """The silhouettes and labels of the points in clusters; none where they are undefined."""
    points, labels = points[labels >= 0], labels[labels >= 0]
    _, groups, sizes = numbered(labels)
    if not 1 < len(sizes) < len(labels):
        return np.empty(0), labels[:0]
    # As for the agreements, scikit-learn's checks would cost more than the score.
    members, starts = points[groups.argsort(kind="stable")], np.cumsum(sizes) - sizes
    within, between = np.empty(len(points)), np.empty(len(points))
    step = 1 + _DISTANCES_PER_BLOCK // len(points)
    for block in (slice(start, start + step) for start in range(0, len(points), step)):
        totals = np.add.reduceat(cdist(points[block], members), starts, axis=1)
        own = np.arange(len(totals)), groups[block]
        within[block], totals[own] = totals[own], np.inf
        between[block] = (totals / sizes).min(axis=1)
    within /= np.maximum(sizes[groups] - 1, 1)
    larger = np.maximum(within, between)
    is_defined = (sizes[groups] > 1) & (larger > 0)
    return np.divide(between - within, larger, out=np.zeros(len(points)), where=is_defined), labels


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
