"""Expectation-maximisation for Gaussian mixtures, on observations given by their moments.

With z = (1, x), a Gaussian's log density is a quadratic form in z, and its fit is a sum of z zᵀ.
So an observation can as well be a whole part, given by the mean z zᵀ of its points.
"""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_vector_kernel

_MOST_STEPS, _TOLERANCE = 25, 5e-4  # in mean log likelihood
_NEGLIGIBLE = -12.0  # a log share that is taken as none


def expectation_maximisation(
    moments: Floats, weights: Floats, start: Ints
) -> tuple[Floats, Floats]:
    """Fit a component to each group in `start`; `moments` has the observations on its last axis.

    Return each component's log density as a quadratic form, and its share of each observation.
    """
    count, side = start.max() + 1, len(moments)
    shares = (np.arange(count)[:, None] == start).astype(np.float64)
    forms, pooled = np.zeros((count, side, side)), np.empty((side, side))
    highest, totals = np.empty((2, len(weights)))
    weighted, likelihood = moments * weights, -np.inf
    for _ in range(_MOST_STEPS):
        _maximise(weighted, shares, forms, pooled)
        previous, likelihood = likelihood, _expect(moments, weights, forms, shares, highest, totals)
        if likelihood - previous < _TOLERANCE:
            break
    return forms, shares


@lean_vector_kernel
def _maximise(weighted: Floats, shares: Floats, forms: Floats, pooled: Floats) -> None:
    side, total = len(weighted), 0.0
    for component in range(len(forms)):
        for i in range(side):
            for j in range(i + 1):
                value = 0.0 if i else 1e-30
                for observation in range(shares.shape[1]):
                    value += shares[component, observation] * weighted[i, j, observation]
                forms[component, i, j] = forms[component, j, i] = value
        total += forms[component, 0, 0]
    # A few imaginary points with half the pooled covariance keep a component from collapsing.
    imaginary = (side - 1) / 2
    for i in range(side):
        for j in range(side):
            pooled[i, j] = 1e-9 * (i == j)
            for component in range(len(forms)):
                sums = forms[component]
                pooled[i, j] += (sums[i, j] - sums[i, 0] * sums[0, j] / sums[0, 0]) / (2 * total)
    for component in range(len(forms)):
        form, mass = forms[component], forms[component, 0, 0]
        for i in range(side - 1, -1, -1):
            for j in range(side - 1, -1, -1):
                outer = form[i, 0] * form[0, j] / mass
                spread = (form[i, j] - outer + imaginary * pooled[i, j]) / (mass + imaginary)
                form[i, j] = outer / mass + (spread if i and j else 0.0)
        # For M the mean of z zᵀ, zᵀ M⁻¹ z is 1 + the squared Mahalanobis distance.
        log_determinant = _invert(form)
        for i in range(side):
            for j in range(side):
                form[i, j] /= -2
        form[0, 0] += np.log(mass) - log_determinant / 2


@lean_vector_kernel
def _invert(matrix: Floats) -> float:
    """Gauss-Jordan elimination of a positive definite matrix in place; return its log det."""
    log_determinant = 0.0
    for step in range(len(matrix)):
        pivot, matrix[step, step] = max(matrix[step, step], 1e-14), 1.0
        log_determinant += np.log(pivot)
        for j in range(len(matrix)):
            matrix[step, j] /= pivot
        for i in range(len(matrix)):
            if i != step:
                factor, matrix[i, step] = matrix[i, step], 0.0
                for j in range(len(matrix)):
                    matrix[i, j] -= factor * matrix[step, j]
    return log_determinant


@lean_vector_kernel
def _exp(x: float) -> float:
    """e ** x to ten digits, from _NEGLIGIBLE to 0. Unlike the library's, it vectorises."""
    small, value = x / 64, 1.0
    for order in range(8, 0, -1):
        value = 1 + value * small * (1 / order)
    for _ in range(6):
        value *= value
    return value


@lean_vector_kernel
def _expect(
    moments: Floats, weights: Floats, forms: Floats, shares: Floats, highest: Floats, totals: Floats
) -> float:
    """Share out every observation, and return the mean log likelihood."""
    size = len(weights)
    for component in range(len(forms)):
        logs = shares[component]
        for observation in range(size):
            logs[observation] = forms[component, 0, 0]
        for i in range(1, len(moments)):
            for j in range(i + 1):
                factor = forms[component, i, j] * (1 if i == j else 2)
                for observation in range(size):
                    logs[observation] += factor * moments[i, j, observation]
        for observation in range(size):
            so_far = highest[observation] if component else logs[observation]
            highest[observation], totals[observation] = max(so_far, logs[observation]), 0.0
    for component in range(len(forms)):
        for observation in range(size):
            log_share = shares[component, observation] - highest[observation]
            share = _exp(log_share) if log_share > _NEGLIGIBLE else 0.0
            shares[component, observation] = share
            totals[observation] += share
    likelihood, mass = 0.0, 0.0
    for observation in range(size):
        likelihood += weights[observation] * (np.log(totals[observation]) + highest[observation])
        mass += weights[observation]
    for component in range(len(forms)):
        for observation in range(size):
            shares[component, observation] /= totals[observation]
    return likelihood / mass
