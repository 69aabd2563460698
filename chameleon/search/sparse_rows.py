"""Exact search among sparse rows: the shared columns propose, a full comparison decides."""

import numpy as np
from scipy import sparse

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import inlined, kernel
from chameleon.search.coordinates import centred, is_near, project
from chameleon.search.keys import key_of, offer
from chameleon.search.searcher import ScanningSearcher

Compressed = tuple[Ints, Ints, Floats]
_ROUNDING = 1e-11  # of two rows' sizes: more than their cost can lose by cancellation


def compressed(matrix: sparse.csr_array) -> Compressed:
    """A CSR or CSC matrix's arrays, in the one set of types that kernels are compiled for."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), np.array(matrix.data)


class SparseRowSearcher(ScanningSearcher):
    grain = 128

    def __init__(self, points: sparse.csr_array, p: float) -> None:
        self.points, self.p, self.n_vertices = points, float(p), points.shape[0]
        self.by_row, self.by_column = compressed(points), compressed(points.tocsc())
        self.sizes = np.zeros(self.n_vertices) if p == np.inf else abs(points).power(p).sum(axis=1)

    def rows(self, vertices: slice | Ints) -> sparse.csr_array:
        return self.points[vertices]

    def scan(self, queries: sparse.csr_array, owners: Ints, components: Ints, best: Floats) -> None:
        vertices = (self.by_row, self.by_column, self.sizes)
        _scan_rows(compressed(queries), *vertices, self.p, owners, components, best)

    def coordinates(self, max_columns: int) -> Floats:
        used = self.points[:, np.flatnonzero(np.diff(self.by_column[0]))]
        if used.shape[1] <= max_columns:
            return centred(used.toarray() if used.nnz else np.zeros((1, 1)))
        near = is_near(used.power(2).sum(axis=1))
        if not near.all():
            used = used[:, np.unique(used[near].indices)]
        return centred(project(used, used if near.all() else used[near], max_columns))


@inlined
def _term(difference: float, p: float) -> float:
    size = abs(difference)
    return size * size if p == 2 else size if p == 1 else size**p


@kernel
def _cost(queries: Compressed, query: int, points: Compressed, vertex: int, p: float) -> float:
    (a_starts, a_columns, a_values), (b_starts, b_columns, b_values) = queries, points
    a, a_stop = a_starts[query], a_starts[query + 1]
    b, b_stop = b_starts[vertex], b_starts[vertex + 1]
    cost = 0.0
    while a < a_stop or b < b_stop:
        in_a = a < a_stop and (b == b_stop or a_columns[a] <= b_columns[b])
        in_b = b < b_stop and (a == a_stop or b_columns[b] <= a_columns[a])
        difference = (a_values[a] if in_a else 0.0) - (b_values[b] if in_b else 0.0)
        cost = max(cost, abs(difference)) if p == np.inf else cost + _term(difference, p)
        a, b = a + in_a, b + in_b
    return cost


@kernel
def _scan_rows(
    queries: Compressed,
    by_row: Compressed,
    by_column: Compressed,
    sizes: Floats,
    p: float,
    owners: Ints,
    components: Ints,
    best: Floats,
) -> None:
    """Two rows cost the sum of their sizes, corrected on the columns that they share."""
    (starts, columns, values), (column_starts, holders, held) = queries, by_column
    corrections = np.zeros(len(sizes))
    for query in range(len(best)):
        size = 0.0
        for entry in range(starts[query], starts[query + 1] if p < np.inf else 0):
            value, column = values[entry], columns[entry]
            term = _term(value, p)
            size += term
            for i in range(column_starts[column], column_starts[column + 1]):
                corrections[holders[i]] += _term(value - held[i], p) - term - _term(held[i], p)
        for vertex in range(len(sizes)):
            floor = (size + sizes[vertex]) * (1 - _ROUNDING) + corrections[vertex]
            corrections[vertex] = 0
            may_beat = key_of(floor if floor > 0 else 0.0, vertex) < best[query, -1]
            if may_beat and components[vertex] != owners[query]:
                offer(best, query, _cost(queries, query, by_row, vertex, p), vertex)
