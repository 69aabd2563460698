"""Tells similarities or links that were passed as distances, from a sample of the rows."""

from typing import Any

import numpy as np
from scipy import sparse

from chameleon.runtime.arrays import Floats, Ints

_ROWS, _ENTRIES_PER_ROW, _FEWEST_ROWS = 200, 10, 8
_DENSE_ROWS, _FEWEST_TO_CORRELATE = 64, 20
_MANY_ZEROS, _NEARLY_ALL = 0.25, 0.9
_CORRELATED, _STANDARD_ERRORS = 0.15, 5


def refuse_similarities(X: Any) -> None:
    if reason := why_similarities(X):
        raise ValueError(
            f"the matrix holds similarities or links, and not distances, as {reason}; "
            'cluster it with the metric "adjacency" in place of "precomputed"'
        )


def why_similarities(X: Any) -> str | None:
    """None for distances, and for whatever is too small or malformed to judge."""
    if X.ndim != 2 or not _FEWEST_ROWS <= X.shape[0] == X.shape[1]:
        return None
    rng = np.random.default_rng(0)
    if sparse.issparse(X):
        return _why_sparse(sparse.csr_array(X), rng.permutation(X.shape[0])[:_ROWS], rng)
    return _why_dense(np.asarray(X), rng.permutation(len(X))[:_DENSE_ROWS], rng)


def _why_dense(X: Floats, sample: Ints, rng: np.random.Generator) -> str | None:
    rows, own = X[sample].astype(np.float64), (np.arange(len(sample)), sample)
    if not np.isfinite(rows).all() or not 0 < (largest := rows.max(axis=1)).max() < 1e30:
        return None
    if (rows[own] > 0.5 * largest).mean() >= _NEARLY_ALL:
        return "its diagonal is among its largest values, where no row is at distance 0 from itself"
    rows[own] = np.nan
    is_zero = rows == 0
    if is_zero.mean() > _MANY_ZEROS:
        # Rows at distance 0 are copies, and so equally far from any third.
        twins = (is_zero * rng.random(rows.shape)).argmax(axis=1)
        differ = np.nanmax(abs(rows - X[twins]), axis=1) > 0.5 * largest
        if differ[is_zero.any(axis=1)].mean() > 0.5:
            return "many of its zeros lie between rows that differ"
    if len(X) < _FEWEST_TO_CORRELATE:
        return None
    least, most = (_correlations(X[sample], X[at(rows, 1)]) for at in (np.nanargmin, np.nanargmax))
    if (most > np.maximum(least, 0.5)).mean() >= _NEARLY_ALL:
        return "its largest values lie between the rows that are most alike"
    return None


def _why_sparse(X: sparse.csr_array, sample: Ints, rng: np.random.Generator) -> str | None:
    entries = X[sample].tocoo()
    kept = (sample[entries.row] != entries.col) & np.isfinite(entries.data)
    rows, columns, values = entries.row[kept], entries.col[kept], entries.data[kept].astype(float)
    if len(values) < _FEWEST_ROWS:
        return None
    if (values == 1).all():
        return "all its entries are 1"
    # Near rows share more neighbours than far ones do.
    drawn = rng.permutation(len(values))[: _ROWS * _ENTRIES_PER_ROW]
    shared = (X[sample[rows[drawn]]] != 0).multiply(X[columns[drawn]] != 0).sum(axis=1)
    ranks = np.unique(values[drawn], return_inverse=True)[1]
    centred = (_less_means(each, rows[drawn])[None] for each in (ranks, shared))
    if _correlations(*centred)[0] > max(_CORRELATED, _STANDARD_ERRORS / len(drawn) ** 0.5):
        return "its larger values lie between rows that share more neighbours"
    return None


def _less_means(values: Ints, groups: Ints) -> Floats:
    return values - np.bincount(groups, values)[groups] / np.bincount(groups)[groups]


def _correlations(first: Floats, second: Floats) -> Floats:
    """Row by row; NaN where there is none."""
    with np.errstate(all="ignore"):
        a, b = (each - each.mean(axis=1, keepdims=True, dtype=float) for each in (first, second))
        return (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
