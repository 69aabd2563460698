"""The unit-free features of a pair of adjacent clusters that the default merge score reads."""

from typing import NamedTuple

import numpy as np

from chameleon.graph.statistics import (
    BORDER_DENSITY,
    DEGREE,
    DENSITY,
    DENSITY_SQUARED,
    EDGES,
    LOG_RADIUS,
    MASS,
    OUTER_WEIGHT,
    PEAK,
    PLACE,
    SADDLE,
    SEAM_DIP,
    SEAM_LOG_WEIGHT,
    SEAMS,
    SIZE,
    STRONGEST,
    VOLUME,
    WEIGHT,
    Statistics,
    hollowness,
)
from chameleon.graph.structure import BLUR, Geometry
from chameleon.runtime.arrays import Floats
from chameleon.runtime.kernels import inlined, lean_vector_kernel

_BOTH = 2  # a value for each side: the smaller cluster's, then the larger one's
FEATURES = np.dtype([
    ("sizes", "f4", _BOTH), ("mass_ratio", "f4"), ("inner_weight", "f4"), ("unit", "f4"),
    ("neighbors", "f4"), ("cut_by_volume", "f4", _BOTH), ("cut_by_outer", "f4", _BOTH),
    ("cut_edges", "f4"), ("mean_tie", "f4"), ("best_tie", "f4"), ("dips", "f4", _BOTH),
    ("peaks", "f4", _BOTH), ("density_spreads", "f4", _BOTH), ("saddle_rise", "f4"),
    ("small_density", "f4"), ("border_distances", "f4", _BOTH), ("hollows", "f4", _BOTH),
    ("elongations", "f4", _BOTH), ("union_loss", "f4"), ("shape_mismatch", "f4"),
    ("separation", "f4"), ("spread_ratio", "f4"), ("columns", "f4"), ("unevenness", "f4"),
    ("cut_by_seams", "f4", _BOTH), ("seam_dips", "f4", _BOTH),
])  # fmt: skip
NAMES = tuple(
    name + side
    for name in FEATURES.names or ()
    for side in ((".small", ".large") if FEATURES[name].shape else ("",))
)

# Columns of a cluster's profile: what can be worked out without looking at its neighbour.
_LOG_SIZE, _LOG_SHARE, _LOG_VOLUME, _LOG_OUTER, _MEAN_DENSITY, _DENSITY_SPREAD = range(6)
_LOG_SPREAD, _HOLLOWNESS, _ELONGATION, _SEAM_WEIGHT, _SEAM_DIP, _PROFILE_COLUMNS = range(6, 12)


class Describer(NamedTuple):
    """The data set's constants, each cluster's profile, and scratch space."""

    total_mass: float
    mean_density: float
    density_unit: float
    log_neighbors: float
    unevenness: float
    profiles: Floats
    covariances: Floats  # of each cluster, then two scratch matrices
    factors: Floats  # their Cholesky factors, with the diagonal inverted
    offset: Floats
    features: Floats  # one record of FEATURES
    inputs: Floats  # the same memory, as the network reads it


def new_describer(statistics: Statistics, geometry: Geometry) -> Describer:
    """A describer whose clusters all wait for their first `profile`."""
    clusters, columns = statistics.clusters, statistics.centres.shape[1]
    total_mass, features = float(clusters[:, MASS].sum()), np.zeros(1, FEATURES)
    return Describer(
        total_mass=total_mass,
        mean_density=float(clusters[:, DENSITY].sum()) / total_mass,
        density_unit=geometry.density_unit,
        log_neighbors=float(np.log(max(geometry.n_neighbors, 1))),
        unevenness=geometry.unevenness,
        profiles=np.zeros((len(clusters), _PROFILE_COLUMNS)),
        covariances=np.zeros((len(clusters) + 2, columns, columns)),
        factors=np.zeros((len(clusters) + 2, columns, columns)),
        offset=np.zeros(columns),
        features=features,
        inputs=features.view(np.float32),
    )


@inlined
def _log(value: float) -> float:
    return np.log(np.float32(min(max(value, 1e-36), 1e36)))


@lean_vector_kernel
def profile(describer: Describer, statistics: Statistics, cluster: int) -> None:
    """Bring a cluster's profile up to date with its statistics."""
    row, out = statistics.clusters[cluster], describer.profiles[cluster]
    mass, columns = row[MASS], len(describer.offset)
    out[_LOG_SIZE] = _log(row[SIZE])
    out[_LOG_SHARE] = _log(mass / describer.total_mass)
    out[_LOG_VOLUME] = _log(row[VOLUME])
    out[_LOG_OUTER] = _log(row[OUTER_WEIGHT])
    out[_MEAN_DENSITY] = row[DENSITY] / mass
    out[_DENSITY_SPREAD] = np.sqrt(max(row[DENSITY_SQUARED] / mass - out[_MEAN_DENSITY] ** 2, 0.0))
    unmerged = (mass / row[SIZE]) ** 2  # a part has no seams yet; guess one from its volume
    seams = row[SEAMS] + unmerged
    out[_SEAM_WEIGHT] = (row[SEAM_LOG_WEIGHT] + unmerged * out[_LOG_VOLUME] / 2) / seams
    out[_SEAM_DIP] = row[SEAM_DIP] / seams
    if columns == 0:
        return
    blur, trace = BLUR * np.exp(2 * row[LOG_RADIUS] / mass) / columns, 0.0
    for i in range(columns):
        for j in range(i + 1):
            describer.covariances[cluster, i, j] = statistics.scatters[cluster, i, j] / mass
        describer.covariances[cluster, i, i] += blur
        trace += describer.covariances[cluster, i, i]
    out[_LOG_SPREAD] = _factorise(describer.covariances, describer.factors, cluster)
    out[_ELONGATION] = np.log(trace / columns) / 2 - out[_LOG_SPREAD]
    out[_HOLLOWNESS] = hollowness(out[_LOG_SPREAD], row[LOG_RADIUS] / mass, out[_LOG_SIZE], columns)


@lean_vector_kernel
def describe(describer: Describer, statistics: Statistics, border: int) -> float:
    """Write the features of the two clusters at a border into `describer.features`.

    Return the log of the smaller one's share of all mass. It is no feature: a score that saw it
    would split a lone uniform shape, because halves of a data set are usually different clusters.
    """
    clusters, borders, profiles = statistics.clusters, statistics.borders, describer.profiles
    small, large = statistics.ends[border, 0], statistics.ends[border, 1]
    if clusters[small, MASS] + 1e-9 * clusters[small, VOLUME] > (
        clusters[large, MASS] + 1e-9 * clusters[large, VOLUME]
    ):
        small, large = large, small
    out, unit = describer.features[0], describer.density_unit
    log_weight, log_edges = _log(borders[border, WEIGHT]), _log(borders[border, EDGES])
    border_density = borders[border, BORDER_DENSITY] / borders[border, WEIGHT]
    for side in range(2):
        cluster = large if side else small
        out.sizes[side] = profiles[cluster, _LOG_SIZE]
        out.cut_by_volume[side] = max(log_weight - profiles[cluster, _LOG_VOLUME], -16.0)
        out.cut_by_outer[side] = min(max(log_weight - profiles[cluster, _LOG_OUTER], -10.0), 0.0)
        out.dips[side] = unit * (profiles[cluster, _MEAN_DENSITY] - border_density)
        out.peaks[side] = unit * (clusters[cluster, PEAK] - profiles[cluster, _MEAN_DENSITY])
        out.cut_by_seams[side] = max(log_weight - profiles[cluster, _SEAM_WEIGHT], -10.0)
        out.seam_dips[side] = unit * profiles[cluster, _SEAM_DIP]
        out.density_spreads[side] = unit * profiles[cluster, _DENSITY_SPREAD]
    out.unit, out.neighbors = unit, describer.log_neighbors
    out.unevenness = describer.unevenness
    out.cut_edges = log_edges
    out.mass_ratio = profiles[small, _LOG_SHARE] - profiles[large, _LOG_SHARE]
    out.inner_weight = _log(clusters[small, VOLUME] / clusters[small, DEGREE])
    out.mean_tie = max(log_weight - log_edges - out.inner_weight, -8.0)
    out.best_tie = max(_log(borders[border, STRONGEST]), -8.0)
    out.saddle_rise = unit * (borders[border, SADDLE] - border_density)
    out.small_density = unit * (profiles[small, _MEAN_DENSITY] - describer.mean_density)
    if len(describer.offset):
        _describe_shapes(describer, statistics, border, small, large)
    return profiles[small, _LOG_SHARE]


@inlined
def _describe_shapes(
    describer: Describer, statistics: Statistics, border: int, small: int, large: int
) -> None:
    clusters, borders, profiles = statistics.clusters, statistics.borders, describer.profiles
    out, columns = describer.features[0], len(describer.offset)
    centres, offset = statistics.centres, describer.offset
    covariances, factors = describer.covariances, describer.factors
    for side in range(2):
        cluster = large if side else small
        for i in range(columns):
            offset[i] = borders[border, PLACE + i] / borders[border, WEIGHT] - centres[cluster, i]
        out.border_distances[side] = _log(1 + _mahalanobis_squared(factors, cluster, offset))
        out.hollows[side] = profiles[cluster, _HOLLOWNESS]
        out.elongations[side] = profiles[cluster, _ELONGATION]
    share = clusters[small, MASS] / (clusters[small, MASS] + clusters[large, MASS])
    halfway, union = len(profiles), len(profiles) + 1
    for i in range(columns):
        offset[i] = centres[small, i] - centres[large, i]
        for j in range(i + 1):
            first, second = covariances[small, i, j], covariances[large, i, j]
            covariances[halfway, i, j] = (first + second) / 2
            covariances[union, i, j] = share * first + (1 - share) * (
                second + share * offset[i] * offset[j]
            )
    small_spread, large_spread = profiles[small, _LOG_SPREAD], profiles[large, _LOG_SPREAD]
    # What one Gaussian loses against two, per point of the small cluster.
    loss = (
        _factorise(covariances, factors, union) - share * small_spread - (1 - share) * large_spread
    )
    out.union_loss = _log(0.1 + max(columns * loss / share, 0.0))
    out.shape_mismatch = (
        _factorise(covariances, factors, halfway) - (small_spread + large_spread) / 2
    )
    out.separation = _log(1 + _mahalanobis_squared(factors, halfway, offset))
    out.spread_ratio = small_spread - large_spread
    out.columns = 1 / np.sqrt(columns)


@lean_vector_kernel
def _factorise(covariances: Floats, factors: Floats, matrix: int) -> float:
    """Take the Cholesky factor, and return the mean log of its diagonal."""
    columns, product = covariances.shape[1], 1.0
    for i in range(columns):
        for j in range(i + 1):
            rest = covariances[matrix, i, j]
            for t in range(j):
                rest -= factors[matrix, i, t] * factors[matrix, j, t]
            if j < i:
                factors[matrix, i, j] = rest * factors[matrix, j, j]
            else:
                root = np.sqrt(max(rest, 1e-12 * covariances[matrix, i, i], 1e-70))
                factors[matrix, i, i] = 1 / root
                product *= root
    return np.log(product) / columns


@inlined
def _mahalanobis_squared(factors: Floats, matrix: int, offset: Floats) -> float:
    """Overwrites `offset`."""
    total = 0.0
    for i in range(len(offset)):
        for j in range(i):
            offset[i] -= factors[matrix, i, j] * offset[j]
        offset[i] *= factors[matrix, i, i]
        total += offset[i] * offset[i]
    return total
