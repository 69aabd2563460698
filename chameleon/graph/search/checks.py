"""Refuses input that no search can answer, saying where the fault is."""

from typing import Any

import numpy as np
from scipy import sparse

from chameleon.runtime.arrays import Mask

_LARGEST = 1e150  # sums of squares of such values stay finite
_ROUNDING = 1e-7  # of the longest distance: how far 1 - cosine and the like may fall below zero


def as_matrix(X: Any, n_columns: int | None = None, keep_float32: bool = False) -> Any:
    """`X` as finite floats: a canonical CSR copy, or an array that may be the caller's."""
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
    values = stored_values(X)
    if not -_LARGEST <= float(values.min(initial=0)) <= float(values.max(initial=0)) <= _LARGEST:
        refuse_values(X, ~np.isfinite(values), "contains NaN or infinity")
        refuse_values(X, abs(values) > _LARGEST, "has a value so large that its square overflows")
    return X


def as_distances(X: Any, n_columns: int | None = None) -> Any:
    """`as_matrix` for distances to `n_columns` training rows; by default, between its own rows."""
    X = as_matrix(X, n_columns, keep_float32=True)
    if n_columns is None and X.shape[0] != X.shape[1]:
        raise ValueError(f"Precomputed distances must form a square matrix, got shape {X.shape}.")
    values = stored_values(X)
    if values.min(initial=0) < 0:
        refuse_values(X, values < -_ROUNDING * values.max(), "holds a negative distance")
    return X


def stored_values(X: Any) -> Any:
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
