"""Indexes a dense matrix of distances."""

import math
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import squareform

from chameleon.graph.search.all_pairs import MatrixSearcher
from chameleon.graph.search.checks import as_distances, refuse_rows, refuse_size, rounding_of
from chameleon.graph.search.distinct import groups_of_twins
from chameleon.graph.search.index import Index
from chameleon.graph.search.metrics import GIVEN
from chameleon.graph.search.searcher_index import SearcherIndex
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.threads import map_ranges

MAX_ROWS = 50_000
_GRAIN = 128
_ANCHORS = 8
_ASYMMETRY = 0.01  # of the distance itself


def as_square(X: Any) -> Any:
    """The matrix of a condensed vector of distances, as `pdist` gives; anything else as it is."""
    if sparse.issparse(X) or np.ndim(X) != 1:
        return X
    n_rows = (1 + math.isqrt(1 + 8 * len(X))) // 2
    if not 0 < len(X) == math.comb(n_rows, 2):
        raise ValueError(
            f"A condensed vector holds n(n - 1)/2 distances, such as {math.comb(n_rows + 1, 2):,} "
            f"for {n_rows + 1:,} rows, but got {len(X):,}."
        )
    refuse_size(n_rows, MAX_ROWS, "A dense precomputed matrix")
    return squareform(np.asarray(X))


def index_matrix(X: Any) -> Index:
    X = as_square(X)
    refuse_size(len(X), MAX_ROWS, "A dense precomputed matrix")
    X, longest = as_distances(X)
    n_rows, noise = len(X), rounding_of(longest)
    refuse_rows(X.diagonal() > noise, "is not at distance 0 from itself")
    twins = np.concatenate(map_ranges(partial(_first_twins, X, noise), n_rows, _GRAIN))
    sums = X.sum(axis=1, dtype=np.float64)
    if not (is_complete := sums.max() < np.inf):
        sums = X.sum(axis=1, dtype=np.float64, where=X < np.inf)
    order = _row_order(X, sums)
    ranks = order.argsort()
    vertex_of_row = groups_of_twins(ranks, ranks[twins], n_rows)[ranks]
    members = order[vertex_of_row[order].argsort(kind="stable")]
    starts = np.flatnonzero(np.diff(vertex_of_row[members], prepend=-1))
    # The copy is float32, so the longest distance goes near the top of that type's range.
    scale = 2.0 ** min(120 - int(np.frexp(longest)[1]), 1000)
    to_vertices = partial(_to_vertices, members, starts, scale)
    matrix = np.empty((len(starts), len(starts)), np.float32)

    def fill(start: int, stop: int) -> None:
        matrix[start:stop] = to_vertices(X[members[starts[start:stop]]])

    map_ranges(fill, len(matrix), _GRAIN)
    np.fill_diagonal(matrix, 0)
    prepare = partial(_prepare, n_rows, to_vertices)
    searcher = MatrixSearcher(matrix, longest * scale, is_complete)
    return SearcherIndex(searcher, vertex_of_row, prepare, GIVEN, scale)


def _row_order(X: Floats, sums: Floats) -> Ints:
    """An order that the distances alone decide: by their sums, then by those to a few rows."""
    _, firsts, counts = np.unique(sums, return_index=True, return_counts=True)
    anchors = firsts[counts.argsort(kind="stable")[:_ANCHORS]]
    return np.lexsort((*X[anchors], sums))


def _first_twins(X: Floats, noise: float, start: int, stop: int) -> Ints:
    """For each row, the first one as near as itself. Checks symmetry on the same pass."""
    ahead, mirrored = X[start:stop, start:], X[start:, start:stop].T
    with np.errstate(invalid="ignore"):  # a pair that is unknown both ways is even
        uneven = abs(ahead - mirrored) > _ASYMMETRY * np.minimum(ahead, mirrored) + noise
    if uneven.any():
        i, j = start + np.argwhere(uneven)[0]
        raise ValueError(
            f"Precomputed distances must be symmetric, but [{i}, {j}] is {X[i, j]:g} "
            f"and [{j}, {i}] is {X[j, i]:g}."
        )
    own = np.maximum(X.diagonal()[start:stop, None], 0)
    return (X[start:stop] <= own).argmax(axis=1)


def _to_vertices(members: Ints, starts: Ints, scale: float, distances: Floats) -> Floats:
    """Distances to rows become distances to each vertex's nearest row."""
    distances = distances.take(members, axis=1)
    if len(starts) < len(members):
        distances = np.minimum.reduceat(distances, starts, axis=1)
    with np.errstate(over="ignore"):
        scaled = np.multiply(distances, scale, dtype=np.float64)
    return np.abs(scaled, out=scaled)  # rounding may have left -0.0, or a little less


def _prepare(n_rows: int, to_vertices: Any, rows: Any) -> Floats:
    rows, _ = as_distances(rows, n_rows)
    if sparse.issparse(rows):
        known, rows = rows.tocoo(), np.full(rows.shape, np.inf)
        rows[known.row, known.col] = known.data
    return to_vertices(rows)
