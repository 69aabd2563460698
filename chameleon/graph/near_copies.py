"""Tells islands that are clusters from islands that are one row, measured several times."""

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.partitioning.flood_fill import connected_pieces
from chameleon.runtime.arrays import Floats, Ints

_MANY = 100  # islands
_PER_CLUSTER = 10
_ROUNDING = 1e-7  # of the distance between islands


def pooled_weights(
    graph: Graph, vertex_of_row: Ints, weights: Floats | None, n_clusters: int | None
) -> Floats | None:
    """Row weights that put each island's on one of its vertices, if islands are near copies."""
    if (geometry := graph.geometry) is None or len(islanders := geometry.islanders) < _MANY:
        return None
    is_islander = np.zeros(graph.n_vertices, np.int32)
    is_islander[islanders] = 1
    pieces = connected_pieces(graph, is_islander)
    count, gaps = len(np.unique(pieces[islanders])), geometry.bridges.lengths
    if count < _MANY or not len(gaps):
        return None
    is_rounding = np.median(geometry.radii[islanders]) < _ROUNDING * np.median(gaps)
    if not (count > _PER_CLUSTER * n_clusters if n_clusters else is_rounding):
        return None
    firsts = np.unique(pieces, return_index=True)[1]
    pooled_at = np.where(is_islander, firsts[pieces], np.arange(graph.n_vertices))
    weights = np.ones(len(vertex_of_row)) if weights is None else weights
    masses = np.bincount(vertex_of_row, weights)
    return weights * (np.bincount(pooled_at, masses, len(masses)) / masses)[vertex_of_row]
