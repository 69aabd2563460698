"""Rows of zeros that stand for nothing, such as empty documents, and not for a place.

They have no direction. And among wide rows that share few columns, the origin is nearer to each
than its true neighbours are, so it would tie all clusters together.
"""

from typing import Any

import numpy as np
from scipy import sparse

from chameleon.graph.vertices import Rows, row_count
from chameleon.runtime.arrays import Floats, Ints, Mask, Matrix
from chameleon.search.metrics import NORMS

_BY_DIRECTION = ("cosine", "correlation", "jensenshannon")
_BY_LENGTH = (*NORMS, "sqeuclidean")
_WIDE = 16  # columns
_FEW = 0.1  # of the rows, or of a row's columns
_ROUNDING = 0.01  # of a unit length, as in a file with few digits


def blank_rows(X: Matrix, metric: object, weights: Floats | None) -> Mask:
    if not (is_zero := _zero_rows(X, metric)).any():
        return is_zero
    others = np.flatnonzero(~is_zero if weights is None else ~is_zero & (weights > 0))
    return is_zero & _are_zeros_blank(X[others], metric, int(is_zero.sum()))


def blank_among_new(X: Matrix, fitted: Rows) -> Mask:
    """Zeros are not blank if the fit took them for a place."""
    if not (is_zero := _zero_rows(X, fitted.metric)).any():
        return is_zero
    others = fitted.values[fitted.weighty()]
    is_place = _zero_rows(others, fitted.metric).any()
    return is_zero & (not is_place and _are_zeros_blank(others, fitted.metric, 0))


def with_stand_ins(X: Any, is_blank: Mask, known: Any) -> Any:
    """A copy in which one of the `known` rows, which the search accepts, replaces blank ones."""
    lengths = _squared_lengths(known)
    row = known[[np.argmax(np.isfinite(lengths) & (lengths > 0))]]
    if sparse.issparse(X):
        return sparse.csr_array(X) + sparse.csr_array(is_blank[:, None]) @ sparse.csr_array(row)
    return np.where(is_blank[:, None], row.toarray() if sparse.issparse(row) else row, X)


def _zero_rows(X: Any, metric: object) -> Mask:
    """The rows of zeros, under a metric and at a width at which they might be blank."""
    if metric in _BY_DIRECTION or (metric in _BY_LENGTH and X.shape[1] >= _WIDE):
        return _filled_columns(X) == 0 if sparse.issparse(X) else ~X.any(axis=1)
    return np.zeros(row_count(X), bool)


def _are_zeros_blank(others: Matrix, metric: object, n_zero_rows: int) -> bool:
    """Judged by the other rows: they were scaled to one length, or are mostly zeros themselves."""
    if not others.shape[0]:
        return False
    if metric in _BY_DIRECTION:
        return True
    filled = np.median(_filled_columns(others))
    if filled < 2:  # one category each, and zeros are one more
        return False
    if np.allclose(np.sqrt(_squared_lengths(others)), 1, atol=_ROUNDING):
        return True
    return bool(filled < _FEW * others.shape[1] and n_zero_rows < _FEW * others.shape[0])


def _filled_columns(X: Any) -> Ints:
    return np.ravel((X != 0).sum(axis=1))


def _squared_lengths(X: Any) -> Floats:
    return (
        np.ravel(X.multiply(X).sum(axis=1)) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)
    )
