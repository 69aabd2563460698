"""Exact search under dynamic time warping. Keogh's lower bound rules out most pairs."""

import math
from collections.abc import Mapping
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
import scipy

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import vector_kernel
from chameleon.search.all_pairs import AllPairsSearcher
from chameleon.search.checks import refuse_size
from chameleon.search.distinct import distinct_rows
from chameleon.search.keys import MIN_COST, pack
from chameleon.search.metrics import GIVEN
from chameleon.search.searcher_index import SearcherIndex
from chameleon.series.forms import MAX_LENGTH, Series, as_series, padded
from chameleon.series.warping import warped

MAX_SERIES = 50_000
MAX_VALUES = 20_000_000  # series times steps; time may grow with the square of this
DEFAULT_BAND = 0.1
_ROUNDING = 1 + 1e-6  # covers that of the bounds and of the keys
_FIRST_BATCH = 16


def index_series(X: Any, params: Mapping[str, Any]) -> SearcherIndex:
    """Index rows as series. `params` may hold `band` and `normalize`."""
    band, normalize = params.get("band", DEFAULT_BAND), bool(params.get("normalize", False))
    if (
        isinstance(band, bool)
        or not isinstance(band, Real)
        or not 0 <= float(band) <= (MAX_LENGTH if isinstance(band, Integral) else 1)
    ):
        raise ValueError(
            f"band must be a share from 0.0 to 1.0, or a number of steps; got {band!r}."
        )
    X = X if hasattr(X, "shape") and X.ndim > 1 else padded(X)
    size = max(math.prod(X.shape[1:]), 1)
    refuse_size(X.shape[0], min(MAX_SERIES, MAX_VALUES // size), f"DTW on {size:,} steps")
    series = as_series(X, normalize)
    (rows, vertex_of_row), channels = distinct_rows(series.as_rows()), series.values.shape[2]
    steps = (
        int(band) if isinstance(band, Integral) else math.ceil(band * series.lengths.max() - 1e-9)
    )
    searcher = DtwSearcher(Series.of_rows(rows, channels), steps)
    return SearcherIndex(searcher, vertex_of_row, partial(_as_rows, normalize, channels), GIVEN)


def _as_rows(normalize: bool, channels: int, X: Any) -> Floats:
    return as_series(X, normalize, channels).as_rows()


class DtwSearcher(AllPairsSearcher):
    grain = 16
    exact_bridges_up_to = 500

    def __init__(self, series: Series, band: int) -> None:
        self.series, self.band, self.n_vertices = series, band, len(series.lengths)
        self.envelopes = _envelopes(series, band)

    def rows(self, vertices: slice | Ints) -> Floats:
        return self.series.taken(vertices).as_rows()

    def distances(self, queries: Floats) -> Floats:
        everyone, (values, lengths) = np.arange(self.n_vertices), self._series_of(queries)
        pairs = zip(values, lengths, strict=True)
        return np.array([self._warp(query[:length], everyone, np.inf) for query, length in pairs])

    def scan(self, queries: Floats, owners: Ints, components: Ints, best: Floats) -> None:
        bounds, k, series = np.empty(self.n_vertices), best.shape[1], self._series_of(queries)
        envelopes = _envelopes(series, self.band)
        for query, length, envelope, owner, keys in zip(
            *series, envelopes, owners, best, strict=True
        ):
            query = query[:length]
            _lower_bounds(query, envelope, *self.series, self.envelopes, bounds)
            waiting = np.flatnonzero(components != owner)
            waiting, batch = waiting[np.argsort(bounds[waiting])], max(k, _FIRST_BATCH)
            # The likeliest first, so that the k-th distance soon rules out the rest.
            while len(waiting := waiting[bounds[waiting] <= keys[-1] * _ROUNDING]):
                chosen, waiting, batch = waiting[:batch], waiting[batch:], 2 * batch
                costs = self._warp(query, chosen, keys[-1] * _ROUNDING)
                near = costs < np.inf
                keys[:] = np.sort(np.concatenate([keys, pack(costs[near], chosen[near])]))[:k]

    def _series_of(self, rows: Floats) -> Series:
        return Series.of_rows(rows, self.series.values.shape[2])

    def _warp(self, query: Floats, vertices: Ints, farthest: float) -> Floats:
        values, lengths = self.series
        costs = warped(query, values, lengths, vertices, self.band, farthest)
        # Series can differ and still warp onto each other, but only equal ones may cost nothing.
        for at in np.flatnonzero(costs == 0):
            is_equal = np.array_equal(values[vertices[at], : lengths[vertices[at]]], query)
            costs[at] = 0 if is_equal else MIN_COST
        return costs


def _envelopes(series: Series, band: int) -> Floats:
    """For each series, a row of the lowest values within the band, and one of the highest."""
    values, lengths = series
    live = (np.arange(values.shape[1]) < lengths[:, None])[..., None]
    size = 2 * min(band, values.shape[1]) + 1
    lows = scipy.ndimage.minimum_filter1d(np.where(live, values, np.inf), size, 1, mode="nearest")
    highs = scipy.ndimage.maximum_filter1d(np.where(live, values, -np.inf), size, 1, mode="nearest")
    return np.stack([lows, highs], axis=1).reshape(len(values), 2, -1)


@vector_kernel
def _lower_bounds(
    query: Floats,
    envelope: Floats,
    values: Floats,
    lengths: Ints,
    envelopes: Floats,
    bounds: Floats,
) -> None:
    """Keogh's bound, each way round. It does not hold between unequal lengths."""
    for vertex in range(len(values)):
        bounds[vertex] = 0
        if lengths[vertex] == len(query):
            there = _excess(query.reshape(query.size), envelopes[vertex])
            back = _excess(values[vertex].reshape(values[vertex].size)[: query.size], envelope)
            bounds[vertex] = np.sqrt(max(there, back))


@vector_kernel
def _excess(values: Floats, envelope: Floats) -> float:
    total = 0.0
    for at in range(len(values)):
        total += (values[at] - min(max(values[at], envelope[0, at]), envelope[1, at])) ** 2
    return total
