"""What `--scale` subtracts from each column, and divides it by."""

import numpy as np

from chameleon.runtime.arrays import Floats

_ROUNDING = 10 * np.finfo(np.float64).eps


def offsets_and_units(points: Floats, method: str) -> tuple[Floats, Floats]:
    """A column that is constant, but for rounding, is not stretched."""
    if method == "none":
        return np.zeros(points.shape[1]), np.ones(points.shape[1])
    if method == "minmax":
        offsets, units = points.min(axis=0), np.ptp(points, axis=0)
    elif method == "robust":
        lower, offsets, upper = np.percentile(points, [25, 50, 75], axis=0)
        units = upper - lower
    else:
        shifted = points - points[0]  # so that the sums of a constant column are exact
        offsets, units = points[0] + shifted.mean(axis=0), shifted.std(axis=0)
    return offsets, np.where(units > _ROUNDING * np.abs(offsets), units, 1.0)
