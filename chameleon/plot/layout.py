"""Lays out wide rows in the plane, so that neighbours in their graph lie together.

Edges pull and random pairs push, with the forces of UMAP (McInnes, Healy and Melville, 2018).
"""

from typing import Any

import numpy as np

from chameleon.graph.builder import neighbor_lengths
from chameleon.graph.search import build_index
from chameleon.runtime.arrays import Floats, Ints, Matrix
from chameleon.runtime.kernels import lean_vector_kernel

_SAMPLE, _NEIGHBORS, _ANCHORS = 8000, 12, 3
_ROUNDS, _PUSHES, _LONGEST_STEP, _START_SPREAD = 150, 4, 4.0, 4.0


def graph_layout(points: Matrix, labels: Ints, metric: Any, metric_params: Any) -> Floats:
    """A sample is laid out, and every other row goes among its nearest in the sample."""
    rng, n_rows = np.random.default_rng(0), points.shape[0]
    ranked = rng.permutation(n_rows)
    one_of_each = ranked[np.unique(labels[ranked], return_index=True)[1]]
    sample = np.union1d(ranked[:_SAMPLE], one_of_each[:_SAMPLE])
    index = build_index(points[sample], metric, metric_params)
    xy, start = np.zeros((index.n_vertices, 2)), index.coordinates(2)
    if index.n_vertices < 2:
        return np.zeros((n_rows, 2))
    xy[:, : 0 if start is None else start.shape[1]] = 0 if start is None else start
    xy *= _START_SPREAD / (np.median(np.abs(xy[:, 0])) or 1)
    xy = xy.clip(-5 * _START_SPREAD, 5 * _START_SPREAD) + 0.01 * rng.normal(size=xy.shape)
    neighbors = neighbor_lengths(index, min(_NEIGHBORS, index.n_vertices - 1)).indices
    strangers = rng.integers(index.n_vertices, size=10 * _SAMPLE + 7)
    settle(xy, neighbors, strangers)

    placed = np.empty((n_rows, 2))
    placed[sample] = xy[index.vertex_of_row]
    if len(rest := np.setdiff1d(ranked, sample)):
        anchors = xy[index.query(points[rest], min(_ANCHORS, index.n_vertices)).indices]
        offsets = (anchors - anchors[:, :1]).clip(-0.5, 0.5)  # never into the space between groups
        placed[rest] = anchors[:, 0] + offsets.mean(axis=1)
    return placed


@lean_vector_kernel
def settle(xy: Floats, neighbors: Ints, strangers: Ints) -> None:
    draw = 0
    for turn in range(_ROUNDS):
        rate = 1 - turn / _ROUNDS
        for vertex in range(len(xy)):
            for rank in range(neighbors.shape[1]):
                if turn % (1 + rank // 2) or neighbors[vertex, rank] < 0:
                    continue  # farther neighbours pull less often
                other = neighbors[vertex, rank]
                x, y = xy[other, 0] - xy[vertex, 0], xy[other, 1] - xy[vertex, 1]
                pull = rate * min(2 / (1 + x * x + y * y), 0.5)
                xy[vertex, 0], xy[vertex, 1] = xy[vertex, 0] + pull * x, xy[vertex, 1] + pull * y
                xy[other, 0], xy[other, 1] = xy[other, 0] - pull * x, xy[other, 1] - pull * y
                for _ in range(_PUSHES):
                    other, draw = strangers[draw], (draw + 1) % len(strangers)
                    x, y = xy[vertex, 0] - xy[other, 0], xy[vertex, 1] - xy[other, 1]
                    push = 2 / ((1e-3 + x * x + y * y) * (1 + x * x + y * y))
                    xy[vertex, 0] += rate * max(min(push * x, _LONGEST_STEP), -_LONGEST_STEP)
                    xy[vertex, 1] += rate * max(min(push * y, _LONGEST_STEP), -_LONGEST_STEP)
