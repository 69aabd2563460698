"""Indexes rows of features under a named metric, choosing the search that suits them."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from chameleon.arrays import Floats, Ints
from chameleon.graph.search.checks import as_matrix, refuse_size, stored_values
from chameleon.graph.search.distinct import distinct_rows
from chameleon.graph.search.index import Index
from chameleon.graph.search.kdtree import KdTreeSearcher
from chameleon.graph.search.keys import VERTEX_MASK
from chameleon.graph.search.metrics import Metric
from chameleon.graph.search.searcher_index import SearcherIndex

_COST_BITS = 400  # the data's extent costs 2 ** this: room for tiny gaps, and for far queries


def index_features(X: Any, metric: Metric) -> Index:
    X = as_matrix(X)
    refuse_size(X.shape[0], VERTEX_MASK - 1, "The neighbour search")
    points = _dense(metric.embed(X))
    firsts, place_of_row = distinct_rows(points)
    points = points.take(firsts, axis=0)
    scale = _safe_scale(points, metric.p)
    points *= scale
    searcher = KdTreeSearcher(points, metric.p)
    prepare = partial(_prepare, X.shape[1], metric, scale, _dense)
    return SearcherIndex(searcher, _inverse(searcher.order)[place_of_row], prepare, metric, scale)


def _dense(X: Any) -> Floats:
    return np.require(X.toarray() if sparse.issparse(X) else X, requirements=["C", "W", "A"])


def _prepare(n_columns: int, metric: Metric, scale: float, convert: Any, rows: Any) -> Any:
    with np.errstate(over="ignore"):
        return convert(metric.embed(as_matrix(rows, n_columns))) * scale


def _safe_scale(points: Any, p: float) -> float:
    """A power of two, so exact to multiply by, that keeps costs far from under- and overflow."""
    values = stored_values(points)
    largest = max(values.max(initial=0), -values.min(initial=0))
    # Only high powers are so short of range that an offset in the data matters.
    extent = np.ptp(values, axis=0).max() if 2 < p < np.inf and values.ndim == 2 else largest
    bits = _COST_BITS // (p if 2 < p < np.inf else 2) - np.frexp(extent)[1]
    return float(2.0 ** min(bits, 900 - max(np.frexp(largest)[1], 0)))


def _inverse(order: Ints) -> Ints:
    inverse = np.empty(len(order), np.int32)
    inverse[order] = np.arange(len(order), dtype=np.int32)
    return inverse
