"""Unit-free measures of a clustering of the parts: its cut, balance, dips and compactness."""

import numpy as np

from chameleon.fitted.network import Features
from chameleon.graph import statistics as column
from chameleon.graph.statistics import Statistics
from chameleon.graph.structure import BLUR, Geometry
from chameleon.runtime.arrays import Ints


def merits(statistics: Statistics, labels: Ints, geometry: Geometry) -> Features:
    """`labels` puts every part in one of two or more clusters, none of them empty."""
    count, width = labels.max() + 1, statistics.centres.shape[1]
    member = (np.arange(count)[:, None] == labels).astype(np.float64)
    sums, part_masses = (member @ statistics.clusters).T, statistics.clusters[:, column.MASS]
    masses, sizes = sums[column.MASS], sums[column.SIZE]
    shares, log_radii = masses / masses.sum(), sums[column.LOG_RADIUS] / masses

    ends = labels[statistics.ends]
    crossing = ends[:, 0] != ends[:, 1]
    ends, borders = ends[crossing], statistics.borders[crossing].T
    leaks = np.bincount(ends.ravel(), borders[column.WEIGHT].repeat(2)) / sums[column.VOLUME]
    weaker_side = (sums[column.DENSITY] / masses)[ends].min(axis=1)
    dip = borders[column.WEIGHT] @ weaker_side - borders[column.BORDER_DENSITY].sum()

    centres = (member * part_masses) @ statistics.centres / masses[:, None]
    offsets = statistics.centres - centres[labels]
    scatters = statistics.scatters + (offsets * part_masses[:, None])[:, :, None] * offsets[:, None]
    covariances = (member @ scatters.reshape(len(labels), -1) / masses[:, None]).reshape(
        count, width, width
    )
    blur = BLUR * np.exp(2 * log_radii)[:, None] / width
    log_spreads = np.log(np.maximum(np.linalg.eigvalsh(covariances), 0) + blur) / 2
    log_spread = log_spreads.sum(axis=1) / width
    hollows = column.hollowness(log_spread, log_radii, np.log(sizes), width)
    return {
        "leak": np.log(shares @ leaks + 1e-4),
        "worst_leak": np.log(leaks.max() + 1e-4),
        "leak_by_surface": shares @ np.log(leaks * sizes ** (1 / geometry.dimension) + 1e-2),
        "imbalance": shares @ np.log(shares * count),
        "smallest": np.log(shares.min() * count),
        "dip": dip / borders[column.WEIGHT].sum() * geometry.density_unit,
        "hollowness": shares @ hollows,
        "hollowness_spread": np.sqrt(shares @ (hollows - shares @ hollows) ** 2),
        "elongation": shares @ (log_spreads[:, -1] - log_spread),
    }
