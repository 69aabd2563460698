"""Refuses input that no search can answer, saying where the fault is."""

from typing import Any

import numpy as np
from scipy import sparse

from chameleon.runtime.arrays import Floats, Mask, MatrixLike
from chameleon.search.coordinates import evenly_spaced

_LARGEST = 1e150  # sums of squares of such values stay finite
_NOISE = 1e-4  # of the longest distance: what rounding may leave of a zero
_COSINE_NOISE = 1e-5  # what float32 may leave of 1 - cosine, however short the distances are
_SENTINEL_GAP, _VAST_GAP = 4.0, 1e30  # times the next longest distance
_SAMPLE = 1024


def as_matrix(X: MatrixLike, n_columns: int | None = None, keep_float32: bool = False) -> Any:
    """`X` as finite floats: a canonical CSR copy, or an array that may be the caller's."""
    X = _as_table(X, n_columns, keep_float32)
    values = stored_values(X)
    if not -_LARGEST <= float(values.min(initial=0)) <= float(values.max(initial=0)) <= _LARGEST:
        refuse_values(X, ~np.isfinite(values), "contains NaN or infinity")
        refuse_values(X, abs(values) > _LARGEST, "has a value so large that its square overflows")
    return X


def _as_table(X: Any, n_columns: int | None, keep_float32: bool) -> Any:
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()
    else:
        X = np.asarray(X)
        X = X if keep_float32 and X.dtype == np.float32 else np.asarray(X, dtype=np.float64)
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(f"Expected a table with at least one row and column, got shape {X.shape}.")
    if n_columns is not None and X.shape[1] != n_columns:
        raise ValueError(f"Expected {n_columns} columns, got {X.shape[1]}.")
    return X


def as_distances(X: MatrixLike, n_columns: int | None = None) -> tuple[Any, float]:
    """Distances to `n_columns` training rows, or between the rows, and the longest known one.

    An unknown distance is infinite in an array, and left out of a sparse matrix.
    """
    X = _as_table(X, n_columns, keep_float32=True)
    values = stored_values(X)
    least, longest = float(values.min(initial=0)), float(values.max(initial=0))
    if np.isnan(least):
        refuse_values(X, np.isnan(values), "contains NaN; an unknown distance is written as inf")
    if n_columns is None and X.shape[0] != X.shape[1]:
        raise ValueError(
            "Precomputed distances must form a square matrix, with inf for unknown pairs; "
            f"got shape {X.shape}."
        )
    unknown = np.inf
    if has_gaps := longest > _LARGEST:
        unknown = np.float64(_LARGEST)
        longest = float(values.max(initial=0, where=values < unknown))
    if n_columns is None and (known := _longest_but_sentinel(X, longest)) < longest:
        has_gaps, unknown, longest = True, longest, known
    if least < -rounding_of(longest):
        refuse_values(X, values < -rounding_of(longest), "holds a negative distance")
    if has_gaps and sparse.issparse(X):
        kept = values < unknown
        starts = np.r_[0, np.cumsum(kept)][X.indptr]
        X = sparse.csr_array((values[kept], X.indices[kept], starts), shape=X.shape)
    elif has_gaps:
        X = np.where(values < unknown, X, np.inf)
    return X, longest


def rounding_of(longest: float) -> float:
    """How far off a distance may be, among those up to `longest`."""
    return max(_NOISE * longest, min(_COSINE_NOISE, longest / 50))


def _longest_but_sentinel(X: Any, longest: float) -> float:
    """The next longest distance, if the longest is one value far above it that stands for "far"."""
    values = stored_values(X)
    sample = values.flat[evenly_spaced(values.size, _SAMPLE)]
    if ((sample >= longest / _SENTINEL_GAP) & (sample < longest)).any():
        return longest
    second = float(values.max(initial=0, where=values < longest))
    if not 0 < second < longest / _SENTINEL_GAP:
        return longest
    # Rounding alone can put an outlier equally far from all other rows.
    counts = (longest == X).sum(axis=1)
    is_outlier = counts == len(counts) - 1
    is_real = is_outlier.any() and (counts[~is_outlier] <= is_outlier.sum()).all()
    return longest if is_real and longest < _VAST_GAP * second else second


def stored_values(X: Any) -> Floats:
    return X.data if sparse.issparse(X) else X


def refuse_values(X: Any, faulty: Mask, fault: str) -> None:
    """Raise for the first row that holds one of the `faulty` among its stored values."""
    if sparse.issparse(X):
        faulty = np.diff(np.r_[0, np.cumsum(faulty)][X.indptr]) > 0
    refuse_rows(np.ravel(faulty.reshape(X.shape[0], -1).any(axis=1)), fault)


def refuse_rows(faulty: Mask, fault: str) -> None:
    if faulty.any():
        raise ValueError(f"Row {faulty.argmax()} {fault}.")


def refuse_size(n_rows: int, limit: int, method: str) -> None:
    if n_rows > limit:
        raise ValueError(
            f"{method} is limited to {limit:,} rows, and got {n_rows:,}. Cluster a sample and "
            "predict the rest, or pass a sparse precomputed graph of nearest neighbours."
        )
