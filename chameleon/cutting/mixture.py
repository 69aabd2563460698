"""Redraws the borders between clusters as those of a Gaussian mixture."""

from typing import NamedTuple

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.cutting.em import expectation_maximisation
from chameleon.kernels import vector_kernel
from chameleon.merging.statistics import MASS, Statistics
from chameleon.threads import map_ranges

_MOST_SINGLE_POINTS = 1500  # beyond this, whole parts are the mixture's observations
_CANDIDATES = 3  # the components likeliest for a part, among which each of its points chooses
_ROWS_PER_TASK = 32_768


class Mixture(NamedTuple):
    labels: Ints  # of each vertex
    overlap: float  # the mass that its likeliest component leaves to the others, as a share


def fit_mixture(
    points: Floats, masses: Floats, parts: Ints, statistics: Statistics, start: Ints
) -> Mixture:
    """Run EM from `start`, which gives each part a component."""
    centres, scatters, part_masses = (
        statistics.centres,
        statistics.scatters,
        statistics.clusters[:, MASS],
    )
    variances = (part_masses @ centres**2 + scatters.sum(0).diagonal()) / part_masses.sum()
    scale = 1 / np.sqrt(np.maximum(variances, 1e-12 * variances.max()))
    if len(points) <= _MOST_SINGLE_POINTS:
        moments, weights = _outer_products(points * scale), masses
        start, parts = start[parts], np.arange(len(points), dtype=np.int32)
    else:
        moments, weights = _outer_products(centres * scale), part_masses
        moments[1:, 1:] += (scatters * np.outer(scale, scale)).transpose(1, 2, 0) / weights
    forms, shares = expectation_maximisation(moments, weights.copy(), start)

    count = min(_CANDIDATES, len(forms))
    candidates = np.argpartition(-shares, count - 1, axis=0)[:count].T.copy()
    unscaled = forms * np.outer(np.r_[1, scale], np.r_[1, scale])
    labels = np.empty(len(points), np.int32)
    map_ranges(
        lambda first, last: _assign(points, parts, candidates, unscaled, first, last, labels),
        len(points),
        _ROWS_PER_TASK,
    )
    return Mixture(labels, 1 - float(shares.max(0) @ weights / weights.sum()))


def _outer_products(points: Floats) -> Floats:
    extended = np.ones((points.shape[1] + 1, len(points)))
    extended[1:] = points.T
    return extended[:, None] * extended


@vector_kernel
def _assign(
    points: Floats,
    parts: Ints,
    candidates: Ints,
    forms: Floats,
    first: int,
    last: int,
    labels: Ints,
) -> None:
    for vertex in range(first, last):
        best, best_value = 0, 0.0
        for rank in range(candidates.shape[1]):
            component = np.uint32(candidates[np.uint32(parts[vertex]), rank])
            value = forms[component, 0, 0]
            for i in range(points.shape[1]):
                slope = (
                    2 * forms[component, i + 1, 0]
                    + forms[component, i + 1, i + 1] * points[vertex, i]
                )
                for j in range(i):
                    slope += 2 * forms[component, i + 1, j + 1] * points[vertex, j]
                value += slope * points[vertex, i]
            if rank == 0 or value > best_value:
                best, best_value = int(component), value
        labels[vertex] = best
