"""Indexes a dense matrix of distances."""

import math
from functools import partial
from typing import Any

import numpy as np
import scipy
from scipy import sparse

from chameleon.runtime.arrays import Floats, Ints, MatrixLike
from chameleon.runtime.kernels import kernel
from chameleon.runtime.threads import map_ranges
from chameleon.search.all_pairs import MatrixSearcher
from chameleon.search.checks import as_distances, refuse_rows, refuse_size, rounding_of
from chameleon.search.distinct import groups_of_twins
from chameleon.search.index import Index
from chameleon.search.metrics import GIVEN
from chameleon.search.searcher_index import SearcherIndex

MAX_ROWS = 50_000
_GRAIN = 128
_ANCHORS = 8
_ASYMMETRY = 0.01  # of the distance itself


def as_square(X: MatrixLike) -> Any:
    """The matrix of a condensed vector of distances, as `pdist` gives; anything else as it is."""
    if sparse.issparse(X) or (vector := np.asarray(X)).ndim != 1:
        return X
    n_rows = (1 + math.isqrt(1 + 8 * len(vector))) // 2
    if not 0 < len(vector) == math.comb(n_rows, 2):
        raise ValueError(
            f"A condensed vector holds n(n - 1)/2 distances, such as {math.comb(n_rows + 1, 2):,} "
            f"for {n_rows + 1:,} rows, but got {len(vector):,}."
        )
    refuse_size(n_rows, MAX_ROWS, "A dense precomputed matrix")
    return scipy.spatial.distance.squareform(vector)


def index_matrix(X: MatrixLike) -> Index:
    X = as_square(X)
    refuse_size(len(X), MAX_ROWS, "A dense precomputed matrix")
    X, longest = as_distances(X)
    n_rows, noise = len(X), rounding_of(longest)
    refuse_rows(X.diagonal() > noise, "is not at distance 0 from itself")
    twins = np.concatenate(map_ranges(partial(_first_twins, X, noise), n_rows, _GRAIN))
    sums = X.sum(axis=1, dtype=np.float64)
    if not (is_complete := sums.max() < np.inf):
        # Unknown counts as far, so central rows come first: made-up bridges start from those.
        known = np.isfinite(X)
        sums = X.sum(axis=1, dtype=np.float64, where=known) - longest * known.sum(axis=1)
    order = _row_order(X, sums)
    ranks = order.argsort()
    vertex_of_row = groups_of_twins(ranks, ranks[twins], n_rows)[ranks]
    _, firsts = np.unique(vertex_of_row[order], return_index=True)
    leaders = order[firsts]
    followers = np.setdiff1d(order, leaders)
    # The copy is float32, so the longest distance goes near the top of that type's range.
    scale = 2.0 ** min(120 - int(np.frexp(longest)[1]), 1000)
    layout = leaders, followers, vertex_of_row[followers], scale
    matrix = np.empty((len(leaders), len(leaders)), np.float32)

    def fill(start: int, stop: int) -> None:
        _to_vertices(*layout, np.ascontiguousarray(X[leaders[start:stop]]), matrix[start:stop])

    map_ranges(fill, len(matrix), _GRAIN)
    np.fill_diagonal(matrix, 0)
    prepare = partial(_prepare, n_rows, len(matrix), layout)
    searcher = MatrixSearcher(
        matrix, (longest or 1.0) * scale, is_complete, np.bincount(vertex_of_row)
    )
    return SearcherIndex(searcher, vertex_of_row, prepare, GIVEN, scale)


def _row_order(X: Floats, sums: Floats) -> Ints:
    """An order that the distances alone decide: by their sums, then by those to a few rows."""
    _, firsts, counts = np.unique(sums, return_index=True, return_counts=True)
    anchors = firsts[counts.argsort(kind="stable")[:_ANCHORS]]
    return np.lexsort((*X[anchors], sums))


def _first_twins(X: Floats, noise: float, start: int, stop: int) -> Ints:
    """For each row, the first one as near as itself. Checks symmetry on the same pass."""
    ahead, mirrored = X[start:stop, start:], X[start:, start:stop].T
    if (ahead != mirrored).any():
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


@kernel
def _to_vertices(
    leaders: Ints, followers: Ints, homes: Ints, scale: float, distances: Floats, out: Floats
) -> None:
    """Distances to rows become distances to each vertex's nearest row, its leader or a follower.

    Rounding may have left -0.0, or a little less.
    """
    for row in range(len(distances)):
        for vertex in range(len(leaders)):
            out[row, vertex] = abs(distances[row, np.uint32(leaders[vertex])] * scale)
        for at in range(len(followers)):
            distance = abs(distances[row, followers[at]] * scale)
            out[row, homes[at]] = min(out[row, homes[at]], distance)


def _prepare(
    n_rows: int, n_vertices: int, layout: tuple[Ints, Ints, Ints, float], rows: MatrixLike
) -> Floats:
    rows, _ = as_distances(rows, n_rows)
    if sparse.issparse(rows):
        known, rows = rows.tocoo(), np.full(rows.shape, np.inf)
        rows[known.row, known.col] = known.data
    queries = np.empty((len(rows), n_vertices))
    _to_vertices(*layout, np.require(rows, requirements=["C", "W", "A"]), queries)
    return queries
