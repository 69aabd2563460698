"""Sizes a method's intervals by how far its earlier forecasts missed."""

import math

import numpy as np
from scipy.stats import norm, t

from chameleon.runtime.arrays import Floats
from streaming.forecast.methods import Fit

_MOST_ORIGINS = 250


def misses(fit: Fit, values: Floats, origin: int, end: int) -> Floats:
    """How a model fitted on `values[:origin]` does from later origins, with no refitting.

    Rows of (origin, step forecast, absolute error).
    """
    origins = np.arange(origin, end, math.ceil((end - origin) / _MOST_ORIGINS))
    targets = origins[:, None] + np.arange(len(fit.mean))
    errors = np.abs(fit.replay(values[:end], origins) - values.take(targets, mode="clip"))
    rows = np.stack(np.broadcast_arrays(origins[:, None], targets, errors), axis=-1)
    return rows[(targets < len(values)) & np.isfinite(errors)]


def widening(missed: Floats, reach: Floats, now: int, level: float) -> float:
    """The factor on the half-widths `reach` that would hold `level` of the errors before `now`."""
    origins, targets, errors = missed[missed[:, 1] < now].T
    if not len(errors) or not (reach > 0).all():
        return 1.0
    sizes = errors / reach[(targets - origins).astype(int)]
    # The errors from one origin move together, so they count as one in the conformal rank.
    count = len(np.unique(origins))
    if (rank := math.ceil((count + 1) * level)) <= count:
        return float(np.quantile(sizes, rank / count, method="higher"))
    # Too few for that rank to exist: assume normal errors, of a spread known only roughly.
    tail = (1 - level) / 2
    spread = max(np.sqrt(np.mean(sizes**2)), 1 / norm.isf(tail))
    return float(max(sizes.max(), spread * t.isf(tail, count)))
