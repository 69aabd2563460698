"""Redraws the borders between clusters as those of a Gaussian mixture."""

from typing import NamedTuple

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.kernels import vector_kernel
from chameleon.merging.statistics import MASS, Statistics
from chameleon.threads import map_ranges

_MOST_SINGLE_POINTS = 1500  # beyond this, whole parts are the mixture's observations
_MOST_STEPS, _TOLERANCE = 25, 3e-4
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
    scatters = scatters + np.tril(scatters, -1).transpose(0, 2, 1)
    variances = (part_masses @ centres**2 + scatters.sum(0).diagonal()) / part_masses.sum()
    scale = 1 / np.sqrt(np.maximum(variances, 1e-12 * variances.max()))
    if len(points) <= _MOST_SINGLE_POINTS:
        moments, weights = _outer_products(points * scale), masses
        start, parts = start[parts], np.arange(len(points), dtype=np.int32)
    else:
        moments, weights = _outer_products(centres * scale), part_masses
        moments[:, 1:, 1:] += scatters * np.outer(scale, scale) / weights[:, None, None]
    forms, shares = _expectation_maximisation(moments, weights, start)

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
    """z zᵀ for z = (1, x): a Gaussian's log density is linear in these, and its fit sums them."""
    extended = np.column_stack([np.ones(len(points)), points])
    return extended[:, :, None] * extended[:, None, :]


def _expectation_maximisation(
    moments: Floats, weights: Floats, start: Ints
) -> tuple[Floats, Floats]:
    """Return each component's log density as a quadratic form, and its shares of the moments."""
    flat = moments.reshape(len(moments), -1)
    weighted, total = flat * weights[:, None], weights.sum()
    shares = (np.arange(start.max() + 1)[:, None] == start).astype(np.float64)
    likelihood = -np.inf
    for _ in range(_MOST_STEPS):
        forms = _quadratic_forms((shares @ weighted).reshape(-1, *moments.shape[1:]))
        shares = forms.reshape(len(forms), -1) @ flat.T
        highest = shares.max(0)
        shares -= highest
        np.exp(np.maximum(shares, -30, out=shares), out=shares)
        sums = shares.sum(0)
        shares /= sums
        previous, likelihood = likelihood, (np.log(sums) + highest) @ weights / total
        if likelihood - previous < _TOLERANCE:
            break
    return forms, shares


def _quadratic_forms(sums: Floats) -> Floats:
    columns, masses = sums.shape[1] - 1, sums[:, :1, :1]
    means = sums[:, 1:, :1] / masses
    scatters = sums[:, 1:, 1:] - means * sums[:, :1, 1:]
    # A few imaginary points with the pooled covariance keep a small component from collapsing.
    pooled = scatters.sum(0) / (2 * masses.sum()) + 1e-9 * np.eye(columns)
    covariances = (scatters + columns / 2 * pooled) / (masses + columns / 2)
    precisions = np.linalg.inv(covariances)
    pulls = precisions @ means
    forms = np.empty_like(sums)
    forms[:, 1:, 1:] = -precisions / 2
    forms[:, 0, 1:] = forms[:, 1:, 0] = pulls[..., 0] / 2
    forms[:, 0, 0] = (
        np.log(masses[:, 0, 0])
        - (np.linalg.slogdet(covariances)[1] + (pulls * means).sum((1, 2))) / 2
    )
    return forms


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
