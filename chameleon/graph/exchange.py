"""Graphs from matrices of similarities."""

import numpy as np
from scipy import sparse

from chameleon.graph.components import components
from chameleon.graph.ordering import mixed
from chameleon.graph.structure import SMALLEST_WEIGHT, Graph, kernel_csr
from chameleon.runtime.arrays import Csr, Floats, Ints, MatrixLike
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.threads import map_ranges

WEAKEST_TIE = 1e-15  # of the strongest; only bridges weigh less
_ROWS_PER_TASK = 32_768


def from_scipy(adjacency: MatrixLike, vertex_weights: Floats | None = None) -> Graph:
    """A connected graph from a square matrix of similarities, sparse or dense.

    Loops and zeros are dropped, the two directions of an edge are averaged, and weights are divided
    by the largest. Components are chained, by size, with bridges of negligible weight.

    Parameters
    ----------
    adjacency : array or sparse matrix of shape (n_vertices, n_vertices)
        Similarities, none negative.
    vertex_weights : ndarray of shape (n_vertices,), optional
        Positive; only their ratios matter. By default all are equal.

    Examples
    --------
    >>> from_scipy([[0, 4, 0], [4, 0, 2], [0, 2, 0]]).to_scipy().toarray().tolist()
    [[0.0, 1.0, 0.0], [1.0, 0.0, 0.5], [0.0, 0.5, 0.0]]
    """
    ties = sparse.csr_array(adjacency, dtype=np.float64)
    n = ties.shape[0]
    if ties.shape != (n, n) or n == 0:
        raise ValueError(f"an adjacency matrix must be square and not empty; got {ties.shape}")
    masses = np.ones(n) if vertex_weights is None else np.array(vertex_weights, np.float64)
    if masses.shape != (n,) or not (np.isfinite(masses) & (masses > 0)).all():
        raise ValueError(f"each of the graph's {n} vertices needs a positive weight")
    lightest, heaviest = ties.data.min(initial=1), ties.data.max(initial=0)
    if not 0 <= lightest <= 1 or not np.isfinite(heaviest):
        entries = ties.tocoo()
        bad = np.argmax(~np.isfinite(entries.data) | (entries.data < 0))
        raise ValueError(
            "edge weights are similarities, finite and not negative; the edge from vertex "
            f"{entries.row[bad]} to {entries.col[bad]} has {entries.data[bad]}"
        )
    graph = _scaled(ties, heaviest, masses)
    if lightest == 0 or not _is_simple(graph):
        ties = ties - sparse.diags_array(ties.diagonal())
        ties = sparse.csr_array(ties / 2 + ties.T / 2)
        ties.eliminate_zeros()
        graph = _scaled(ties, ties.data.max(initial=0), masses)
    if not (pieces := components(graph)).any():
        return graph
    return Graph(*kernel_csr(graph.to_scipy() + _bridges(pieces)), graph.vertex_weights)


def _scaled(ties: sparse.csr_array, heaviest: float, masses: Floats) -> Graph:
    weights = np.empty(ties.nnz, np.float32)
    np.divide(ties.data, heaviest or 1, out=weights, casting="same_kind")
    np.maximum(weights, WEAKEST_TIE, out=weights)
    indptr, indices = ties.indptr.astype(np.int64), ties.indices.astype(np.int32)
    return Graph(indptr, indices, weights, masses / masses.mean())


def _is_simple(graph: Graph) -> bool:
    """Whether it has no loops and is symmetric, by a checksum: transposing takes far longer."""
    bits = graph.weights.view(np.uint32)
    sums = map_ranges(
        lambda a, b: _imbalance(graph.csr, bits, a, b), graph.n_vertices, _ROWS_PER_TASK
    )
    return not np.sum(sums, axis=0).any()


@lean_kernel
def _imbalance(csr: Csr, bits: Ints, start: int, stop: int) -> tuple[np.int64, np.int64]:
    """Two hashes of each edge, added at its higher end and taken off at its lower one."""
    indptr, indices, _ = csr
    first, second = np.int64(0), np.int64(0)
    for vertex in range(start, stop):
        for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
            other = indices[edge]
            ends = np.int64(min(vertex, other)) << 32 | np.int64(max(vertex, other))
            sign = 1 if other <= vertex else -1
            first += sign * np.int64(mixed(ends + bits[edge]))
            second += sign * np.int64(mixed(ends ^ np.int64(mixed(bits[edge])) << 16))
    return first, second


def _bridges(pieces: Ints) -> sparse.csr_array:
    _, firsts, sizes = np.unique(pieces, return_index=True, return_counts=True)
    chain = firsts[np.argsort(sizes, kind="stable")]
    weights = np.full(len(chain) - 1, SMALLEST_WEIGHT, np.float32)
    one_way = sparse.csr_array((weights, (chain[:-1], chain[1:])), (len(pieces),) * 2)
    return one_way + one_way.T
