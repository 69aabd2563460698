"""Checks what a user's stage returns. Kernels check no bounds, and would crash on it."""

from typing import Any

import numpy as np

from chameleon.graph.groups import compact
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Ints, Mask
from chameleon.stages import Level, Tree


def checked_graph(graph: Any, n_vertices: int) -> Graph:
    if not isinstance(graph, Graph) or graph.n_vertices != n_vertices:
        raise ValueError(f"must return a Graph of {n_vertices} vertices")
    kinds = np.int64, np.int32, np.float32, np.float64
    indptr, indices, weights, masses = map(_plain, (*graph.csr, graph.vertex_weights), kinds)
    graph = Graph(indptr, indices, weights, masses, graph.geometry)
    try:
        graph.check()
    except ValueError as error:
        raise ValueError(f"went wrong: {error}") from None
    return graph


def checked_levels(levels: Any, graph: Graph) -> list[Level]:
    if not isinstance(levels, list | tuple) or not all(isinstance(x, Level) for x in levels):
        raise ValueError("must return a list of Level")
    checked = []
    for level in levels:
        groups = _without_gaps(level.groups, graph)
        graph = checked_graph(level.graph, groups.max() + 1)
        checked.append(Level(groups, graph))
    return checked


def checked_labels(labels: Any, graph: Graph) -> Ints:
    """Gaps in the numbers are closed."""
    labels, n = np.asarray(labels), graph.n_vertices
    is_shaped = labels.shape == (n,) and labels.dtype.kind in "iu"
    if not is_shaped or not 0 <= labels.min() <= labels.max() < n:
        raise ValueError(f"must return an integer from 0 to {n - 1} for each of {n} vertices")
    return compact(_plain(labels, np.int32))


def checked_moves(parts: Any, graph: Graph, n_parts: int) -> Ints:
    parts = _without_gaps(parts, graph)
    if parts.max() + 1 != n_parts:
        raise ValueError(f"must keep {n_parts} parts, but returned {parts.max() + 1}")
    return parts


def checked_tree(tree: Any, graph: Graph) -> Tree:
    """Statistics are measured anew if a cut needs them."""
    if not isinstance(tree, Tree):
        raise ValueError("must return a Tree")
    parts, linkage = _without_gaps(tree.parts, graph), np.array(tree.linkage, np.float64)
    n_merges = parts.max()
    if linkage.shape != (n_merges, 4):
        raise ValueError(f"must return a linkage of shape ({n_merges}, 4); got {linkage.shape}")
    children, heights = linkage[:, :2], linkage[:, 2]
    is_each_once = np.array_equal(np.sort(children, axis=None), np.arange(2 * n_merges))
    if not is_each_once or (n_merges + np.arange(n_merges) < children.T).any():
        raise ValueError("must return a linkage that merges each cluster once, after it is made")
    if not (np.isfinite(heights) & (heights >= 0)).all():
        raise ValueError("must return heights that are finite and not negative")
    np.maximum.accumulate(heights, out=heights)
    return Tree(parts, linkage, None, bool(tree.calibrated))


def checked_mask(mask: Any, graph: Graph) -> Mask:
    mask = np.asarray(mask)
    if mask.shape != (graph.n_vertices,) or mask.dtype != bool:
        raise ValueError(f"must return True or False for each of {graph.n_vertices} vertices")
    return mask


def _without_gaps(labels: Any, graph: Graph) -> Ints:
    checked = checked_labels(labels, graph)
    if checked.max() != np.max(labels):
        raise ValueError("must return groups that are numbered from 0, with none empty")
    return checked


def _plain(values: Any, kind: type) -> Any:
    return np.require(values, kind, ["C", "W"])
