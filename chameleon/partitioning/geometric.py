"""Geometric bisection: a plane across the principal axis or one of the coordinates."""

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.partitioning.sweep import sweep_cut
from chameleon.runtime.arrays import Floats, Ints
from chameleon.stages import Level


def geometric_split(
    graph: Graph, levels: list[Level], heaviest: float, rng: np.random.Generator
) -> Ints:
    """The plane of lowest cut in the coarsest graph; its vertices lie at their centres of mass."""
    points = _positions(graph)
    for groups, coarse in levels:
        moments = [np.bincount(groups, column * graph.vertex_weights) for column in points.T]
        points, graph = (np.array(moments) / coarse.vertex_weights).T, coarse
    shares = graph.vertex_weights / graph.vertex_weights.sum()
    points = points - shares @ points
    points /= np.abs(points).max() or 1.0  # so that squares neither overflow nor vanish
    principal_axis = np.linalg.eigh((points.T * shares) @ points)[1][:, -1]
    projections = np.vstack([points @ principal_axis, points.T])
    return sweep_cut(graph, np.argsort(projections, kind="stable"), heaviest)


def _positions(graph: Graph) -> Floats:
    if graph.geometry is None or graph.geometry.points.shape[1] == 0:
        raise ValueError(
            "geometric bisection needs the positions of the vertices, and this input gives none; "
            "use 'growing' or 'spectral', which need only the graph"
        )
    return graph.geometry.points
