"""Indexes rows of features, choosing the search that suits them and their metric."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from chameleon.graph.search.all_pairs import FunctionSearcher
from chameleon.graph.search.checks import as_matrix, refuse_size, stored_values
from chameleon.graph.search.distinct import distinct_rows, distinct_sparse_rows
from chameleon.graph.search.index import Index
from chameleon.graph.search.kdtree import KdTreeSearcher
from chameleon.graph.search.keys import VERTEX_MASK
from chameleon.graph.search.metrics import GIVEN, SCIPY, Metric
from chameleon.graph.search.products import ProductSearcher
from chameleon.graph.search.scipy_metrics import ScipySearcher
from chameleon.graph.search.searcher_index import SearcherIndex
from chameleon.graph.search.sparse_rows import SparseRowSearcher
from chameleon.runtime.arrays import Floats, Ints

MAX_TREE_COLUMNS = 32
MAX_WIDE_ROWS = 2_000_000
MAX_FUNCTION_ROWS = 20_000
MAX_SCIPY_ROWS = 50_000
_DENSE_ENOUGH = 0.1  # the share of stored entries from which a sparse matrix is searched as dense
_COST_BITS = 400  # the data's extent costs 2 ** this: room for tiny gaps, and for far queries


def index_features(X: Any, metric: Metric) -> Index:
    X = as_matrix(X)
    n_rows, n_columns = X.shape
    is_wide = n_columns > MAX_TREE_COLUMNS
    refuse_size(n_rows, MAX_WIDE_ROWS if is_wide else VERTEX_MASK, f"Search in {n_columns} columns")
    is_sparse = is_wide and sparse.issparse(X) and X.nnz < _DENSE_ENOUGH * n_rows * n_columns
    convert = _sparse if is_sparse else _dense
    points = metric.embed(convert(X))
    points, vertex_of_row = distinct_sparse_rows(points) if is_sparse else distinct_rows(points)
    scale = _safe_scale(points, metric.p)
    points *= scale
    prepare = partial(_prepare, n_columns, convert, metric, scale)
    if is_sparse:
        return SearcherIndex(
            SparseRowSearcher(points, metric.p), vertex_of_row, prepare, metric, scale
        )
    use_products = is_wide and metric.p == 2
    searcher = ProductSearcher(points) if use_products else KdTreeSearcher(points, metric.p)
    return SearcherIndex(searcher, _inverse(searcher.order)[vertex_of_row], prepare, metric, scale)


def index_by_function(X: Any, function: Callable[[Floats, Floats], float]) -> Index:
    X = as_matrix(X)
    refuse_size(X.shape[0], MAX_FUNCTION_ROWS, "A callable metric")
    points, vertex_of_row = distinct_rows(_dense(X))
    prepare = partial(_prepare, X.shape[1], _dense, GIVEN, 1.0)
    return SearcherIndex(FunctionSearcher(points, function), vertex_of_row, prepare, GIVEN)


def index_by_scipy(X: Any, name: str, params: Mapping[str, Any]) -> Index:
    X, metric = as_matrix(X), SCIPY[name]
    refuse_size(X.shape[0], MAX_SCIPY_ROWS, f"The metric {name!r}")
    points, vertex_of_row = distinct_rows(metric.embed(_dense(X)))
    searcher = ScipySearcher(points, vertex_of_row, name, params)
    prepare = partial(_prepare, X.shape[1], _dense, metric, 1.0)
    return SearcherIndex(searcher, vertex_of_row, prepare, metric)


def _dense(X: Any) -> Floats:
    return np.require(X.toarray() if sparse.issparse(X) else X, requirements=["C", "W", "A"])


def _sparse(X: Any) -> Any:
    return sparse.csr_array(X)


def _prepare(n_columns: int, convert: Any, metric: Metric, scale: float, rows: Any) -> Any:
    queries = metric.embed(convert(as_matrix(rows, n_columns)))
    with np.errstate(over="ignore"):
        queries = queries * scale
    values = stored_values(queries)
    np.clip(values, -(2.0**1000), 2.0**1000, out=values)  # differences must stay finite
    return queries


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
