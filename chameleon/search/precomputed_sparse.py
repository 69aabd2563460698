"""Indexes a sparse matrix of known distances, such as a graph of nearest neighbours."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from chameleon.runtime.arrays import Floats, Ints, MatrixLike
from chameleon.search.checks import as_distances
from chameleon.search.distinct import groups_of_twins
from chameleon.search.index import Index
from chameleon.search.known_pairs import KnownPairSearcher
from chameleon.search.metrics import GIVEN
from chameleon.search.searcher_index import SearcherIndex


def index_known_pairs(X: Any) -> Index:
    X, _ = as_distances(X)
    known = X.tocoo()
    is_zero = known.data <= 0
    vertex_of_row = groups_of_twins(known.row[is_zero], known.col[is_zero], X.shape[0])
    sources, targets = vertex_of_row[known.row], vertex_of_row[known.col]
    vertices = np.arange(vertex_of_row.max() + 1)
    graph = _shortest_entries(
        np.r_[sources, targets, vertices],
        np.r_[targets, sources, vertices],
        np.r_[known.data, known.data, np.zeros(len(vertices))],
        (len(vertices), len(vertices)),
    )
    prints = _fingerprints(X)
    prepare = partial(_prepare, vertex_of_row, len(vertices), prints, prints.argsort(kind="stable"))
    searcher = KnownPairSearcher(graph, np.bincount(vertex_of_row))
    return SearcherIndex(searcher, vertex_of_row, prepare, GIVEN)


def _shortest_entries(
    rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]
) -> sparse.csr_array:
    """A CSR matrix that keeps zeros, and the least of repeated entries where SciPy would add."""
    cells = rows.astype(np.int64) * shape[1] + columns
    order = cells.argsort()
    starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
    firsts, least = order[starts], np.minimum.reduceat(abs(values[order]), starts)
    return sparse.csr_array((least, (rows[firsts], columns[firsts])), shape=shape)


def _fingerprints(X: sparse.csr_array) -> Ints:
    """A 64-bit hash of each row's entries; 0 for an empty row."""
    odd = np.uint64(0x9E3779B97F4A7C15)
    words = (X.data.view(np.uint64) + (X.indices.astype(np.uint64) + 1) * odd) * odd
    words = (words ^ words >> 32) * odd
    return np.diff(np.insert(words, 0, 0).cumsum()[X.indptr])


def _prepare(
    vertex_of_row: Ints, n_vertices: int, prints: Ints, by_print: Ints, rows: MatrixLike
) -> sparse.csr_array:
    rows, _ = as_distances(rows, len(vertex_of_row))
    if not sparse.issparse(rows):
        cells = np.indices(rows.shape).reshape(2, -1)
        rows = sparse.csr_array((rows.ravel(), tuple(cells)), shape=rows.shape, dtype=np.float64)
    # Neighbour graphs leave out the diagonal, so a training row is known only by its entries.
    theirs = _fingerprints(rows)
    if np.array_equal(theirs, prints):
        seen = twins = np.arange(len(prints))
    else:
        twins = by_print.take(prints.searchsorted(theirs, sorter=by_print), mode="clip")
        seen = np.flatnonzero((prints[twins] == theirs) & (theirs != 0))
        twins = twins[seen]
    known = rows.tocoo()
    return _shortest_entries(
        np.r_[known.row, seen],
        vertex_of_row[np.r_[known.col, twins]],
        np.r_[known.data, np.zeros(len(seen))],
        (rows.shape[0], n_vertices),
    )
