"""Notices when the bound on memory hides structure that the rows have."""

import numpy as np
from scipy.spatial.distance import pdist

from chameleon.runtime.arrays import Floats

_FEWEST_PAIRS = 20
_PLATEAU = 0.45  # on a line, a quarter of the reach holds a quarter of the pairs; elsewhere fewer


class ResolutionWarning(UserWarning):
    """The bound on memory keeps micro-clusters wider than the clusters in the rows."""


def has_finer_clumps(rows: Floats, radius: float) -> bool:
    """Whether pairs of distinct rows within `radius` or less are hardly joined by farther ones."""
    distances = pdist(rows)
    near = np.sort(distances[(distances > 0) & (distances <= 4 * radius)])
    counts = near.searchsorted(4 * radius / 2.0 ** np.arange(7), "right")
    inner, outer = counts[2:], counts[:-2]
    return bool(((inner >= _FEWEST_PAIRS) & (inner > _PLATEAU * outer)).any())
