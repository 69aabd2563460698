"""Graphs from matrices of similarities."""

import numpy as np
from scipy import sparse

from chameleon.graph.structure import SMALLEST_WEIGHT, Graph, kernel_csr
from chameleon.runtime.arrays import Floats, MatrixLike

WEAKEST_TIE = 1e-15  # of the strongest; only bridges weigh less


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
    entries = sparse.csr_array(adjacency, dtype=np.float64).tocoo()
    n = entries.shape[0]
    if entries.shape != (n, n) or n == 0:
        raise ValueError(f"an adjacency matrix must be square and not empty; got {entries.shape}")
    is_bad = ~np.isfinite(entries.data) | (entries.data < 0)
    if is_bad.any():
        bad = is_bad.argmax()
        raise ValueError(
            "edge weights are similarities, finite and not negative; the edge from vertex "
            f"{entries.row[bad]} to {entries.col[bad]} has {entries.data[bad]}"
        )
    masses = np.ones(n) if vertex_weights is None else np.array(vertex_weights, np.float64)
    if masses.shape != (n,) or not (np.isfinite(masses) & (masses > 0)).all():
        raise ValueError(f"each of the graph's {n} vertices needs a positive weight")
    kept = (entries.row != entries.col) & (entries.data > 0)
    values = entries.data[kept] / entries.data[kept].max(initial=0)
    ties = sparse.csr_array((values, (entries.row[kept], entries.col[kept])), (n, n))
    ties = ties + ties.T
    ties.data = np.maximum(ties.data / ties.data.max(initial=0), WEAKEST_TIE)
    return Graph(*kernel_csr(ties + _bridges(ties)), masses / masses.mean())


def _bridges(ties: sparse.csr_array) -> sparse.csr_array:
    components = sparse.csgraph.connected_components(ties, directed=False)[1]
    _, firsts, sizes = np.unique(components, return_index=True, return_counts=True)
    chain = firsts[np.argsort(sizes, kind="stable")]
    weights = np.full(len(chain) - 1, SMALLEST_WEIGHT)
    one_way = sparse.csr_array((weights, (chain[:-1], chain[1:])), ties.shape)
    return one_way + one_way.T
