"""Slow, obvious versions of the kernels, and small inputs to compare them on."""

import numpy as np
from scipy.spatial.distance import cdist

from chameleon.graph.knn import UnionGraph
from chameleon.graph.search import build_index


def random_graph(seed, n=120, k=6, columns=2, weighted=False):
    """A neighbour graph of a few blobs, and its vertices' points."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(n, columns)) + 7 * rng.integers(3, size=(n, 1))
    index = build_index(points)
    masses = rng.uniform(0.2, 3, n) if weighted else np.ones(n)
    by_vertex = np.empty_like(points)
    by_vertex[index.vertex_of_row] = points
    return UnionGraph().build(index, masses, min(k, n - 1)), by_vertex


def random_parts(seed, n, count):
    """Every one of `count` labels appears."""
    return np.random.default_rng(seed).permutation(n).astype(np.int32) % count


def union_weights(points, k):
    """The default graph's weights as a dense matrix, without bridges."""
    distances = cdist(points, points)
    nearest = np.argsort(distances, axis=1)[:, 1 : k + 1]
    lists = np.zeros_like(distances)
    np.put_along_axis(lists, nearest, 1, axis=1)
    radii = np.take_along_axis(distances, nearest, axis=1).mean(axis=1)
    return (lists + lists.T) / 2 * (1 + distances**2 / (4 * np.outer(radii, radii))) ** -4


def ward_heights(graph, parts):
    """Ward's criterion between adjacent clusters, searching all pairs at every step."""
    ties, points, masses = graph.to_scipy().toarray(), graph.geometry.points, graph.vertex_weights
    clusters, heights = [np.flatnonzero(parts == part) for part in range(parts.max() + 1)], []

    def scatter(members):
        centre = np.average(points[members], axis=0, weights=masses[members])
        return masses[members] @ ((points[members] - centre) ** 2).sum(axis=1)

    while len(clusters) > 1:
        cost, i, j = min(
            (scatter(np.r_[a, b]) - scatter(a) - scatter(b), i, j)
            for i, a in enumerate(clusters)
            for j, b in enumerate(clusters[:i])
            if ties[np.ix_(a, b)].any()
        )
        clusters[j] = np.r_[clusters[j], clusters.pop(i)]
        heights.append(np.sqrt(2 * cost))
    return np.maximum.accumulate(heights)
