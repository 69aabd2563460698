"""A Gaussian mixture over the parts, and the borders that it draws between single points."""

from typing import NamedTuple

import numpy as np

from chameleon.cutting.em import expectation_maximisation
from chameleon.graph.statistics import MASS, Statistics
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_vector_kernel
from chameleon.runtime.threads import map_ranges

_CANDIDATES = 3  # the components likeliest for a part, among which each of its points chooses
_ROWS_PER_TASK = 32_768


class Mixture(NamedTuple):
    forms: Floats  # each component's log density, as a quadratic form in (1, x)
    shares: Floats  # (components, parts)

    def point_labels(self, points: Floats, parts: Ints) -> Ints:
        count = min(_CANDIDATES, len(self.forms))
        candidates = np.argpartition(-self.shares.T, count - 1)[:, :count].copy()
        labels = np.empty(len(points), np.int32)
        map_ranges(
            lambda start, stop: _assign(points, parts, candidates, self.forms, start, stop, labels),
            len(points),
            _ROWS_PER_TASK,
        )
        return labels


def fit_mixture(statistics: Statistics, start: Ints) -> Mixture:
    """Run EM from `start`, which gives each part a component."""
    masses = statistics.clusters[:, MASS].copy()
    extended = np.vstack([np.ones(len(masses)), statistics.centres.T])
    moments = np.ascontiguousarray(extended[:, None] * extended)
    moments[1:, 1:] += statistics.scatters.transpose(1, 2, 0) / masses
    squares = masses @ moments.diagonal() / masses.sum()
    scale = (
        np.maximum(squares, np.r_[1, np.full(len(squares) - 1, 1e-12 * squares[1:].max())]) ** -0.5
    )
    scale = np.outer(scale, scale)
    forms, shares = expectation_maximisation(moments * scale[..., None], masses, start)
    return Mixture(forms * scale, shares)


@lean_vector_kernel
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
