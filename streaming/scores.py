"""The scores of one window of a stream. Negative labels are noise; an undefined score is NaN."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from sklearn import metrics

from chameleon.arrays import Floats, Ints
from chameleon.metrics import ari, cluster_count
from streaming.cmm import cmm

SAMPLE_SIZE = 2000


class _Rows(NamedTuple):
    points: Floats
    truth: Ints
    predicted: Ints


def _purity(rows: _Rows) -> float:
    # Points called noise count as wrong: as clusters of their own they would be perfectly pure.
    placed = (rows.truth >= 0) & (rows.predicted >= 0)
    if not placed.any():
        return 0.0
    table = metrics.cluster.contingency_matrix(
        rows.truth[placed], rows.predicted[placed], sparse=True
    )
    return table.max(axis=0).sum() / (rows.truth >= 0).sum()


def _agreement(score: Callable[[Ints, Ints], float]) -> Callable[[_Rows], float]:
    """A score of scikit-learn's, with noise counted as `chameleon.metrics.ari` counts it."""

    def scored(rows: _Rows) -> float:
        truth, predicted = rows.truth[rows.truth >= 0], rows.predicted[rows.truth >= 0]
        return score(
            truth, np.where(predicted < 0, -np.cumsum(predicted < 0, dtype=int), predicted)
        )

    return scored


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
    "purity": _purity,
    "rand": _agreement(metrics.rand_score),
    "ari": lambda rows: ari(rows.truth, rows.predicted),
    "ami": _agreement(metrics.adjusted_mutual_info_score),
    "ssq": _ssq,
    "silhouette": _silhouette,
    "cmm": lambda rows: cmm(*rows),
}
SCORES = tuple(_SCORERS)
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
    return {
        name: float(_SCORERS[name](some if name in _QUADRATIC else rows))
        if name in LABEL_FREE or (rows.truth >= 0).any()
        else np.nan
        for name in names
    }
