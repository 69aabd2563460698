"""Indexes a dense matrix of distances."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from chameleon.graph.search.all_pairs import MatrixSearcher
from chameleon.graph.search.checks import as_distances, refuse_rows, refuse_size
from chameleon.graph.search.distinct import groups_of_twins
from chameleon.graph.search.index import Index
from chameleon.graph.search.metrics import GIVEN
from chameleon.graph.search.searcher_index import SearcherIndex
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.threads import map_ranges

MAX_ROWS = 50_000
_GRAIN = 128
_NOISE = 1e-4  # of the longest distance: what rounding may leave of a zero
_ASYMMETRY = 0.01  # of the distance itself


def index_matrix(X: Any) -> Index:
    refuse_size(len(X), MAX_ROWS, "A dense precomputed matrix")
    X = as_distances(X)
    n_rows, longest = len(X), float(X.max())
    refuse_rows(X.diagonal() > _NOISE * longest, "is not at distance 0 from itself")
    twins = np.concatenate(map_ranges(partial(_first_twins, X, longest), n_rows, _GRAIN))
    vertex_of_row = groups_of_twins(np.arange(n_rows), twins, n_rows)
    members = vertex_of_row.argsort(kind="stable")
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
    return SearcherIndex(MatrixSearcher(matrix), vertex_of_row, prepare, GIVEN, scale)


def _first_twins(X: Floats, longest: float, start: int, stop: int) -> Ints:
    """For each row, the first one at distance zero. Checks symmetry on the same pass."""
    ahead, mirrored = X[start:stop, start:], X[start:, start:stop].T
    uneven = abs(ahead - mirrored) > _ASYMMETRY * ahead + _NOISE * longest
    if uneven.any():
        i, j = start + np.argwhere(uneven)[0]
        raise ValueError(
            f"Precomputed distances must be symmetric, but [{i}, {j}] is {X[i, j]:g} "
            f"and [{j}, {i}] is {X[j, i]:g}."
        )
    is_zero = X[start:stop] <= 0
    np.fill_diagonal(is_zero[:, start:], True)
    return is_zero.argmax(axis=1)


def _to_vertices(members: Ints, starts: Ints, scale: float, distances: Floats) -> Floats:
    """Distances to rows become distances to each vertex's nearest row."""
    if len(starts) < len(members):
        distances = np.minimum.reduceat(distances[:, members], starts, axis=1)
    with np.errstate(over="ignore"):
        scaled = np.multiply(distances, scale, dtype=np.float64)
    return np.abs(scaled, out=scaled)  # rounding may have left -0.0, or a little less


def _prepare(n_rows: int, to_vertices: Any, rows: Any) -> Floats:
    rows = as_distances(rows, n_rows)
    if sparse.issparse(rows):
        known, rows = rows.tocoo(), np.full(rows.shape, np.inf)
        rows[known.row, known.col] = known.data
    return to_vertices(rows)
