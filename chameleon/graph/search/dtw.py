"""Exact search under dynamic time warping: lower bounds choose, and dtaidistance decides."""

import math
from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
import scipy
from scipy import sparse

from chameleon.graph.search.all_pairs import AllPairsSearcher
from chameleon.graph.search.checks import as_matrix, refuse_rows, refuse_size
from chameleon.graph.search.distinct import distinct_rows
from chameleon.graph.search.keys import MIN_COST, pack
from chameleon.graph.search.metrics import GIVEN
from chameleon.graph.search.searcher_index import SearcherIndex
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import vector_kernel
from chameleon.runtime.threads import thread_limit

MAX_SERIES, MAX_LENGTH = 50_000, 20_000
MAX_VALUES = 20_000_000  # series times steps; time may grow with the square of this
DEFAULT_BAND = 0.1
_ROUNDING = 1 + 1e-6  # covers that of the bounds and of the keys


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
    n_series, length = np.shape(X)[0], max(np.shape(X)[-1], 1)
    refuse_size(n_series, min(MAX_SERIES, MAX_VALUES // length), f"DTW on {length:,} steps")
    prepare = partial(as_series, normalize=normalize)
    series, vertex_of_row = distinct_rows(prepare(X))
    steps = int(band) if isinstance(band, Integral) else math.ceil(band * series[:, 0].max() - 1e-9)
    return SearcherIndex(DtwSearcher(series, steps), vertex_of_row, prepare, GIVEN)


def as_series(X: Any, normalize: bool) -> Floats:
    """Rows of a length, then that many values, then zeros.

    NaN at either end shortens a series, and NaN inside is filled in along a straight line.
    """
    X = np.asarray(X.toarray() if sparse.issparse(X) else X, np.float64)
    known = ~np.isnan(X)
    as_matrix(np.where(known, X, 0))
    refuse_rows(~known.any(axis=1), "has no values")
    if X.shape[1] > MAX_LENGTH:
        raise ValueError(f"DTW is limited to {MAX_LENGTH:,} steps, and got {X.shape[1]:,}.")
    series = np.zeros((len(X), X.shape[1] + 1))
    for row, values, mask in zip(series, X, known, strict=True):
        at = np.flatnonzero(mask)
        values = values if mask.all() else np.interp(np.arange(at[0], at[-1] + 1), at, values[at])
        if normalize:
            values = (values - values.mean()) / values.std() if np.ptp(values) else 0 * values
        row[0], row[1 : len(values) + 1] = len(values), values
    return series


class DtwSearcher(AllPairsSearcher):
    grain = 16
    exact_bridges_up_to = 500

    def __init__(self, series: Floats, band: int) -> None:
        self.series, self.band, self.n_vertices = series, band, len(series)
        self.envelopes = _envelopes(series, band)

    def running(self) -> AbstractContextManager[None]:
        return thread_limit(1)  # dtaidistance holds the GIL

    def rows(self, vertices: slice | Ints) -> Floats:
        return self.series[vertices]

    def distances(self, queries: Floats) -> Floats:
        everyone = np.arange(self.n_vertices)
        return np.array([self._warp(query, everyone, np.inf) for query in queries])

    def scan(self, queries: Floats, owners: Ints, components: Ints, best: Floats) -> None:
        bounds, k = np.empty(self.n_vertices), best.shape[1]
        envelopes = _envelopes(queries, self.band)
        for query, envelope, owner, keys in zip(queries, envelopes, owners, best, strict=True):
            _lower_bounds(query, envelope, self.series, self.envelopes, bounds)
            waiting = np.flatnonzero(components != owner)
            waiting, batch = waiting[np.argsort(bounds[waiting])], k + 4
            # The likeliest first, so that the k-th distance soon rules out the rest.
            while len(waiting := waiting[bounds[waiting] <= keys[-1] * _ROUNDING]):
                chosen, waiting, batch = waiting[:batch], waiting[batch:], 2 * batch
                costs = self._warp(query, chosen, keys[-1] * _ROUNDING)
                near = costs < np.inf
                keys[:] = np.sort(np.concatenate([keys, pack(costs[near], chosen[near])]))[:k]

    def _warp(self, query: Floats, vertices: Ints, farthest: float) -> Floats:
        """DTW distances; those beyond `farthest` may be given up, as infinity."""
        from dtaidistance import dtw

        rows = self.series[vertices]
        if (rows[:, 0] == query[0]).all():
            group: Any = np.vstack([query[1:], rows[:, 1:]])[:, : int(query[0])].copy()
        else:
            group = [row[1 : int(row[0]) + 1].copy() for row in (query, *rows)]
        found = dtw.distance_matrix(
            group,
            block=((0, 1), (1, len(group))),
            window=self.band + 1,  # dtaidistance counts the diagonal
            max_dist=farthest if 1e-100 < farthest < np.inf else None,
            compact=True,
            use_c=True,
        )
        costs = np.array(found)
        # Series can differ and still warp onto each other, but only equal ones may cost nothing.
        for at in np.flatnonzero(costs == 0):
            costs[at] = 0 if np.array_equal(rows[at], query) else MIN_COST
        return costs


def _envelopes(series: Floats, band: int) -> Floats:
    """(series, 4, steps): lowest and highest within the band, then over the whole series."""
    values, live = series[:, 1:], np.arange(series.shape[1] - 1) < series[:, :1]
    lows, highs = np.where(live, values, np.inf), np.where(live, values, -np.inf)
    size = 2 * min(band, values.shape[1]) + 1
    layers = (
        scipy.ndimage.minimum_filter1d(lows, size, mode="nearest"),
        scipy.ndimage.maximum_filter1d(highs, size, mode="nearest"),
        lows.min(axis=1, keepdims=True),
        highs.max(axis=1, keepdims=True),
    )
    return np.stack(np.broadcast_arrays(*layers), axis=1)


@vector_kernel
def _lower_bounds(
    query: Floats, envelope: Floats, series: Floats, envelopes: Floats, bounds: Floats
) -> None:
    """Keogh's bound, each way round. Unequal lengths widen the band, so they use whole ranges."""
    for vertex in range(len(series)):
        low = 0 if series[vertex, 0] == query[0] else 2
        there = _excess(query, envelopes[vertex, low], envelopes[vertex, low + 1])
        back = _excess(series[vertex], envelope[low], envelope[low + 1])
        bounds[vertex] = np.sqrt(max(there, back))


@vector_kernel
def _excess(row: Floats, lows: Floats, highs: Floats) -> float:
    total, values = 0.0, row[1:]
    for step in range(int(row[0])):
        total += (values[step] - min(max(values[step], lows[step]), highs[step])) ** 2
    return total
