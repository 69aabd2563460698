"""A few columns of positions that keep most of the distances between vertices."""

from collections.abc import Callable
from typing import Any

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.blas import single_threaded_blas

_SAMPLE, _MEDIAN_SAMPLE = 2048, 255
_LANDMARKS = 64
_SPARE_AXES = 8  # iterated along with the wanted ones, which then converge sooner
_ITERATIONS = 4
_NULL_VARIANCE = 1e-6  # of the first axis: the noise of distances kept to float32's precision


def evenly_spaced(size: int, most: int) -> Ints:
    return np.linspace(0, size - 1, min(size, most)).astype(np.int64)


def median_row(rows: Floats) -> Floats:
    return np.sort(rows, axis=0)[len(rows) // 2]


def centred(points: Floats) -> Floats:
    """Centre on the median: one far outlier would move the mean, and round the rest away."""
    middle = median_row(points[evenly_spaced(len(points), _MEDIAN_SAMPLE)])
    # NumPy is slow along a short last axis, so the row is repeated, not broadcast.
    result = np.tile(middle, len(points)).reshape(points.shape)
    return np.subtract(points, result, out=result)


def principal_components(points: Floats, max_columns: int) -> Floats:
    points = centred(points)
    if points.shape[1] <= max_columns:
        return points
    if points.shape[1] > _LANDMARKS:
        return project(points, points[evenly_spaced(len(points), _SAMPLE)], max_columns)
    # Exact where landmarks can recover every axis, so that points and their distances agree.
    with single_threaded_blas():
        mean = points.mean(axis=0)
        axes = np.linalg.eigh(points.T @ points / len(points) - np.outer(mean, mean)).eigenvectors
        return points @ axes[:, : -max_columns - 1 : -1].copy()


@single_threaded_blas()
def project(points: Any, sample: Any, max_columns: int) -> Floats:
    """Dense or sparse `points` on the sample's principal axes, found by subspace iteration."""
    mean = np.asarray(sample.mean(axis=0)).ravel()
    axes = np.random.default_rng(0).standard_normal((len(mean), max_columns + _SPARE_AXES))
    for _ in range(_ITERATIONS):
        scores = np.linalg.qr(sample @ axes - mean @ axes).Q
        axes = sample.T @ scores - np.outer(mean, scores.sum(axis=0))
    return points @ np.linalg.svd(axes, full_matrices=False).U[:, :max_columns]


@single_threaded_blas()
def landmark_scaling(
    distances_from: Callable[[int], Floats], n_vertices: int, max_columns: int
) -> Floats:
    """Classical scaling of landmarks that lie far apart, with the rest placed by triangulation."""
    landmarks: list[int] = []
    rows, gaps = [], np.full(n_vertices, np.inf)
    while len(landmarks) < min(n_vertices, _LANDMARKS):
        landmarks.append(int(gaps.argmax()))
        rows.append(distances_from(landmarks[-1]))
        gaps = np.minimum(gaps, rows[-1])
    scale = float(np.max(rows)) or 1.0
    squares = (np.array(rows, dtype=np.float64) / scale) ** 2
    squares -= squares[:, landmarks].mean(axis=1, keepdims=True)
    squares -= squares.mean(axis=0)
    variances, axes = np.linalg.eigh(-squares[:, landmarks] / 2)
    kept = np.flatnonzero(variances > _NULL_VARIANCE * variances[-1])[::-1]
    if not len(kept):
        return np.zeros((n_vertices, 1))
    positions = squares.T @ (axes[:, kept] * (-scale / 2 / np.sqrt(variances[kept])))
    return principal_components(positions, max_columns)
