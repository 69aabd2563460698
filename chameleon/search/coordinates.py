"""A few columns of positions that keep most of the distances between vertices."""

from collections.abc import Callable

import numpy as np

from chameleon.runtime.arrays import Floats, Ints, Mask, Matrix
from chameleon.runtime.blas import single_threaded_blas

SAMPLE, _MEDIAN_SAMPLE = 2048, 255
_EXACT_COLUMNS = 128  # up to here points and their distances give the same axes
_LANDMARKS, _EXTRA_LANDMARKS = 64, 72
_FAR = 3.0  # times the radius that holds all but a hundredth of the rows
_FARTHEST = 1e12  # in the landmarks' extent; a row at no known distance lies there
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


def is_near(squared_radii: Floats) -> Mask:
    """All but a few far rows, each of which would take an axis and round the others away."""
    rank = len(squared_radii) - 1 - (len(squared_radii) + 80) // 100  # none of under 20 rows is far
    return squared_radii <= _FAR**2 * np.partition(squared_radii, rank)[rank]


def principal_components(points: Floats, max_columns: int, trusted: Mask | bool = True) -> Floats:
    """`points` on the axes of those among them that are near and `trusted`."""
    points = centred(points)
    if points.shape[1] <= max_columns:
        return points
    near = np.flatnonzero(is_near(np.einsum("ij,ij->i", points, points)) & trusted)
    if points.shape[1] > _EXACT_COLUMNS:
        return project(points, points[near[evenly_spaced(len(near), SAMPLE)]], max_columns)
    bulk = points if len(near) == len(points) else points[near]
    with single_threaded_blas():
        mean = np.ones(len(bulk)) @ bulk / len(bulk)
        axes = np.linalg.eigh(bulk.T @ bulk / len(bulk) - np.outer(mean, mean)).eigenvectors
        axes = axes[:, : -max_columns - 1 : -1].copy()
        positions = points @ axes
        positions -= mean @ axes  # unlike the median, the same in every frame
        return positions


@single_threaded_blas()
def project(points: Matrix, sample: Matrix, max_columns: int) -> Floats:
    """Dense or sparse `points` on the sample's principal axes."""
    return points @ leading_axes(sample, max_columns)


@single_threaded_blas()
def leading_axes(sample: Matrix, max_columns: int) -> Floats:
    """The principal axes, as columns, found by subspace iteration."""
    mean = np.asarray(sample.mean(axis=0)).ravel()
    axes = np.random.default_rng(0).standard_normal((len(mean), max_columns + _SPARE_AXES))
    for _ in range(_ITERATIONS):
        scores = np.linalg.qr(sample @ axes - mean @ axes).Q
        axes = sample.T @ scores - np.outer(mean, scores.sum(axis=0))
    return np.linalg.svd(axes, full_matrices=False).U[:, :max_columns]


@single_threaded_blas()
def landmark_scaling(
    distances_from: Callable[[int], Floats], n_vertices: int, max_columns: int
) -> Floats | None:
    """Classical scaling of landmarks that lie far apart, with the rest placed by triangulation.

    None if distances from the landmarks are unknown, other than all those of a far row.
    """
    typical = int(np.argsort(distances_from(0), kind="stable")[n_vertices // 2])
    radii = np.asarray(distances_from(typical), np.float64)
    with np.errstate(over="ignore"):
        near = is_near(radii**2)
    landmarks: list[int] = []
    rows, gaps = [], np.where(near, np.inf, -1)
    for _ in range(min(near.sum(), _LANDMARKS)):
        landmarks.append(int(gaps.argmax()))
        rows.append(distances_from(landmarks[-1]))
        gaps = np.minimum(gaps, rows[-1])
    positions, heights = _triangulate(rows, landmarks, near)
    # Landmarks that lie far apart can still miss an axis, along which only a few rows vary.
    if len(missed := np.flatnonzero(heights * near)):
        extra = missed[np.argsort(-heights[missed], kind="stable")[:_EXTRA_LANDMARKS]].tolist()
        positions, _ = _triangulate([*rows, *map(distances_from, extra)], landmarks + extra, near)
    return None if positions is None else principal_components(positions, max_columns, near)


def _triangulate(
    rows: list[Floats], landmarks: list[int], near: Mask
) -> tuple[Floats | None, Floats]:
    """Positions in the landmarks' span and, if distances are Euclidean, squared heights over it."""
    squares, flat = np.array(rows, dtype=np.float64), np.zeros(len(near))
    reaches = squares.max(axis=0)
    if (np.isinf(reaches) & (near | np.isfinite(squares.min(axis=0)))).any():
        return None, flat
    scale = float(reaches[near].max()) or 1.0
    np.minimum(squares, _FARTHEST * scale, out=squares)
    squares /= scale
    radii = squares[0, ~near]
    squares *= squares
    squares[:, ~near] -= radii**2  # changes no position, and keeps the differences exact
    means = squares[:, landmarks].mean(axis=1, keepdims=True)
    squares -= means
    shifts = squares.mean(axis=0)
    squares -= shifts
    variances, axes = np.linalg.eigh(-squares[:, landmarks] / 2)
    noise = _NULL_VARIANCE * variances[-1]
    kept = np.flatnonzero(variances > noise)[::-1]
    if not len(kept):
        return np.zeros((len(near), 1)), flat
    positions = squares.T @ (axes[:, kept] / (-2 * np.sqrt(variances[kept])))
    heights = shifts + means.mean() / 2 - np.einsum("ij,ij->i", positions, positions)
    heights *= (heights > noise) & (variances[0] > -noise)
    # Rounding may have taken a far row's direction, but its distance still holds.
    offsets = positions[~near] - positions[landmarks[0]]
    offsets[~offsets.any(axis=1), 0] = 1
    offsets *= (radii / np.linalg.norm(offsets, axis=1))[:, None]
    positions[~near] = positions[landmarks[0]] + offsets
    return np.multiply(positions, scale, out=positions), heights
