"""Series as people hold them, and as the searches take them."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.frames import as_pandas
from chameleon.search.checks import as_matrix, refuse_rows

MAX_LENGTH = 20_000


class Series(NamedTuple):
    values: Floats  # (series, steps, channels), each followed by zeros
    lengths: Ints

    def taken(self, rows: slice | Ints) -> "Series":
        return Series(self.values[rows], self.lengths[rows])

    def as_rows(self) -> Floats:
        """Each is its length, and then its values."""
        return np.column_stack([self.lengths, self.values.reshape(len(self.lengths), -1)])

    @staticmethod
    def of_rows(rows: Floats, channels: int) -> "Series":
        values = np.ascontiguousarray(rows[:, 1:]).reshape(len(rows), -1, channels)
        return Series(values, rows[:, 0].astype(np.int64))


def padded(X: Any) -> Floats:
    """An array of (series, steps) or (series, steps, channels), with NaN after the shorter ones."""
    X = X.toarray() if sparse.issparse(X) else as_pandas(X)
    if hasattr(X, "to_numpy") and X.ndim == 2:
        X = X.to_numpy(np.float64, na_value=np.nan)
    if not isinstance(X, np.ndarray) or X.dtype == object:
        each = [np.asarray(series, np.float64) for series in X]
        if len({series.shape[1:] for series in each}) != 1 or min(one.ndim for one in each) < 1:
            raise ValueError("Expected series that each have steps, and all as many channels.")
        X = np.full((len(each), max(map(len, each)), *each[0].shape[1:]), np.nan)
        for row, series in zip(X, each, strict=True):
            row[: len(series)] = series
    if X.ndim not in (2, 3) or not X.size:
        raise ValueError(f"Expected (series, steps) or (series, steps, channels); got {X.shape}.")
    return np.asarray(X, np.float64)


def trimmed(series: Floats) -> Floats:
    """One of `padded`'s, without the NaN at its end."""
    return series[: np.flatnonzero(~np.isnan(series.reshape(len(series), -1)).all(axis=1))[-1] + 1]


def as_series(X: Any, normalize: bool, channels: int | None = None) -> Series:
    """NaN at either end shortens a series, and NaN inside is filled in along a straight line."""
    X = np.atleast_3d(padded(X))
    if channels not in (None, X.shape[2]):
        raise ValueError(f"The series have {X.shape[2]} channels, but the fitted ones {channels}.")
    if X.shape[1] > MAX_LENGTH:
        raise ValueError(f"Series are limited to {MAX_LENGTH:,} steps, and got {X.shape[1]:,}.")
    known = ~np.isnan(X)
    values, lengths = np.where(known, X, 0), np.full(len(X), X.shape[1])
    as_matrix(values.reshape(len(X), -1))
    refuse_rows(
        ~known.any(axis=1).all(axis=1),
        "has no values in a channel" if X.shape[2] > 1 else "has no values",
    )
    for row in np.flatnonzero(~known.all(axis=(1, 2))):
        first, last = np.flatnonzero(known[row].any(axis=1))[[0, -1]]
        values[row], lengths[row] = 0, last + 1 - first
        for channel in range(X.shape[2]):
            at = np.flatnonzero(known[row, :, channel])
            filled = np.interp(np.arange(first, last + 1), at, X[row, at, channel])
            values[row, : len(filled), channel] = filled
    series = Series(values, lengths)
    if not normalize:
        return series
    centred, _, spreads = without_levels(series)
    return Series(centred.values / np.where(spreads > 0, spreads, 1)[:, None], lengths)


def without_levels(series: Series) -> tuple[Series, Floats, Floats]:
    """Each channel less its mean; the means; and the standard deviations."""
    values, lengths = series
    live = (np.arange(values.shape[1]) < lengths[:, None])[..., None]
    shifted = (values - values[:, :1]) * live  # so that a constant series becomes exactly zero
    means = shifted.sum(axis=1) / lengths[:, None]
    shifted -= means[:, None] * live
    spreads = np.sqrt(np.einsum("isc,isc->ic", shifted, shifted) / lengths[:, None])
    return Series(shifted, lengths), means + values[:, 0], spreads
