"""Lays out a given graph in the plane, with the forces that lay out wide rows."""

import numpy as np
from scipy import sparse

from chameleon.plot.layout import settle
from chameleon.runtime.arrays import Floats, Ints

_MOST_PULLS, _FEWEST_PULLS, _PULLS_IN_ALL = 12, 2, 500_000
_GOLDEN_ANGLE, _SPREAD = np.pi * (3 - 5**0.5), 12.0


def network_layout(ties: sparse.csr_array, labels: Ints) -> Floats:
    """Clusters start on a spiral, the largest inside. Ties within a cluster pull first."""
    rng, n_nodes = np.random.default_rng(0), len(labels)
    _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    radii = _SPREAD * np.sqrt((sizes.cumsum() - sizes / 2) / n_nodes)
    angles = _GOLDEN_ANGLE * np.arange(len(sizes))
    centres = radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    xy = centres[groups] + rng.normal(size=(n_nodes, 2))

    edges = ties.tocoo()
    is_outer = groups[edges.row] != groups[edges.col]
    order = np.lexsort((rng.random(edges.nnz), -edges.data, is_outer, edges.row))
    ranks = np.arange(edges.nnz) - ties.indptr[edges.row]
    width = int(np.clip(_PULLS_IN_ALL // n_nodes, _FEWEST_PULLS, _MOST_PULLS))
    neighbors, kept = np.full((n_nodes, width), -1, np.int32), ranks < width
    neighbors[edges.row[kept], ranks[kept]] = edges.col[order[kept]]
    settle(xy, neighbors, rng.integers(n_nodes, size=80_021))
    return xy
