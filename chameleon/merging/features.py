"""The unit-free features of a pair of adjacent clusters that the default merge score reads."""

from typing import Any, NamedTuple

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

ONE, BOTH = "f4", ("f4", 2)  # one value, or the smaller cluster's and then the larger one's
KINDS: dict[str, Any] = {
    # Size, and the data set
    **dict.fromkeys(("sizes", "shares", "masses"), BOTH),
    **dict.fromkeys(("mass_ratio", "unit", "neighbors", "unevenness", "columns"), ONE),
    # Connectivity and closeness
    **dict.fromkeys(("cut_by_volume", "cut_by_outer", "cut_by_seams"), BOTH),
    **dict.fromkeys(("leaks", "degrees", "inner_ties"), BOTH),
    **dict.fromkeys(("cut_edges", "mean_tie", "best_tie", "surprise"), ONE),
    # Density
    **dict.fromkeys(("dips", "seam_dips", "peaks", "density_spreads"), BOTH),
    **dict.fromkeys(("saddle_rise", "small_density"), ONE),
    # Shape
    **dict.fromkeys(("border_distances", "hollows", "elongations"), BOTH),
    **dict.fromkeys(("union_loss", "shape_mismatch", "separation", "spread_ratio"), ONE),
}
FEATURES = np.dtype(list(KINDS.items()))
NAMES = tuple(
    name + side
    for name in KINDS
    for side in ((".small", ".large") if FEATURES[name].shape else ("",))
)

# Columns of a cluster's profile: what can be worked out without looking at its neighbour.
_LOG_SIZE, _LOG_SHARE, _LOG_VOLUME, _LOG_OUTER, _MEAN_DENSITY, _DENSITY_SPREAD = range(6)
_LOG_SPREAD, _HOLLOWNESS, _ELONGATION, _SEAM_WEIGHT, _SEAM_DIP = range(6, 11)
_LOG_MASS, _LOG_DEGREE, _PROFILE_COLUMNS = range(11, 14)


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


@lean_vector_kernel
def _log(value: float) -> float:
    return np.log(np.float32(min(max(value, 1e-36), 1e36)))


@lean_vector_kernel
def profile(describer: Describer, statistics: Statistics, cluster: int) -> None:
    """Bring a cluster's profile up to date with its statistics."""
    row, out = statistics.clusters[cluster], describer.profiles[cluster]
    mass, columns = row[MASS], len(describer.offset)
    out[_LOG_SIZE] = _log(row[SIZE])
    out[_LOG_SHARE] = _log(mass / describer.total_mass)
    out[_LOG_MASS] = _log(mass)
    out[_LOG_DEGREE] = _log(row[DEGREE])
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

    Return the log of the smaller one's share of all mass.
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
        out.leaks[side] = max(profiles[cluster, _LOG_OUTER] - profiles[cluster, _LOG_VOLUME], -8.0)
        out.degrees[side] = (
            profiles[cluster, _LOG_DEGREE] - profiles[cluster, _LOG_SIZE] - describer.log_neighbors
        )
        out.shares[side] = profiles[cluster, _LOG_SHARE]
        out.masses[side] = profiles[cluster, _LOG_MASS] - profiles[cluster, _LOG_SIZE]
        out.inner_ties[side] = profiles[cluster, _LOG_VOLUME] - profiles[cluster, _LOG_DEGREE]
        out.seam_dips[side] = unit * profiles[cluster, _SEAM_DIP]
        out.density_spreads[side] = unit * profiles[cluster, _DENSITY_SPREAD]
    out.unit, out.neighbors = unit, describer.log_neighbors
    out.unevenness = describer.unevenness
    out.surprise = max(out.cut_by_volume[0] - profiles[large, _LOG_SHARE], -10.0)
    out.cut_edges = log_edges
    out.mass_ratio = profiles[small, _LOG_SHARE] - profiles[large, _LOG_SHARE]
    out.mean_tie = max(log_weight - log_edges - out.inner_ties[0], -8.0)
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
