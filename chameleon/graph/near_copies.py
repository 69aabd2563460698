"""Finds the rows that are one row, measured or rounded several times."""

import numpy as np

from chameleon.graph.groups import linked_groups
from chameleon.graph.structure import Geometry, Graph
from chameleon.graph.vertices import Vertices
from chameleon.partitioning.flood_fill import connected_pieces
from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.search.index import Index

_MANY = 100  # islands
_PER_CLUSTER = 10
_ROUNDING = 1e-7  # of the distance between islands
_TWIN = 1e-3  # of the distance to the last neighbour
_SAMPLE, _COMMON = 256, 0.1  # vertices, and the share of them that have a twin
_FLAT = 1.5  # many twins make the data seem to have one dimension


def pooled_weights(
    graph: Graph, vertices: Vertices, weights: Floats | None, n_clusters: int | None
) -> Floats | None:
    """Row weights that put those of each group of near copies on one of its vertices."""
    if (geometry := graph.geometry) is None or vertices.index is None:
        return None
    groups = _islands(graph, geometry, n_clusters)
    if groups is None and (groups := _twins(vertices.index, geometry)) is None:
        return None
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    weights = np.ones(len(vertices.of_row)) if weights is None else weights
    masses = np.bincount(vertices.of_row, weights)
    pooled = np.bincount(firsts[groups], masses, len(masses))
    return weights * (pooled / masses)[vertices.of_row]


def _islands(graph: Graph, geometry: Geometry, n_clusters: int | None) -> Ints | None:
    """Each vertex's group, if islands are far too many for the count, or mere rounding."""
    if len(islanders := geometry.islanders) < _MANY:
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
    return np.where(is_islander, pieces, graph.n_vertices + np.arange(graph.n_vertices))


def _twins(index: Index, geometry: Geometry) -> Ints | None:
    """The same for copies among ordinary rows, which would use up each other's neighbours."""
    k = geometry.n_neighbors
    is_of_islands = 2 * len(geometry.islanders) > index.n_vertices
    if geometry.dimension > _FLAT or index.n_vertices < _MANY or is_of_islands:
        return None
    if _are_twins(index.sampled_distances(k, _SAMPLE) ** (1 / index.power))[:, 0].mean() < _COMMON:
        return None
    indices, distances = index.neighbors(k)
    is_twin = _are_twins(distances ** (1 / index.power))
    if np.delete(is_twin[:, 0], geometry.islanders).mean() < _COMMON:
        return None
    return linked_groups(np.where(is_twin, indices, -1))


def _are_twins(distances: Floats) -> Mask:
    farthest = distances[:, -1:]
    return (distances < _TWIN * farthest) & np.isfinite(farthest)
