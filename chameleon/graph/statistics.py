"""Statistics of clusters and of the borders between them. All of them add up under merging."""

from typing import Any, NamedTuple

import numpy as np

from chameleon.graph.groups import group_grain, members_by_group
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import inlined, lean_kernel
from chameleon.runtime.threads import map_ranges

# Columns of a cluster's row. VOLUME and DEGREE sum the weights and the counts of its vertices'
# edges, and OUTER_WEIGHT the weights of those that leave it. The rest are sums weighted by mass,
# except PEAK, the mean log density of its densest part.
SIZE, MASS, VOLUME, DEGREE, OUTER_WEIGHT, LOG_RADIUS, DENSITY, DENSITY_SQUARED = range(8)
# The borders that merging has closed inside a cluster, its *seams*, stand in for Chameleon's
# bisections. Each counts by the squared mass of its lighter side.
SEAMS, SEAM_LOG_WEIGHT, SEAM_DIP, PEAK, CLUSTER_COLUMNS = range(8, 13)

# Columns of a border's row. An edge's density is the mean of its ends'. SADDLE is the density of
# the densest stretch between two parts, and BRIDGE the length of a bridge. From PLACE on stands
# the weighted sum of the edges' midpoints.
EDGES, WEIGHT, BORDER_DENSITY, STRONGEST, SADDLE, BRIDGE, PLACE = range(7)


class Statistics(NamedTuple):
    """One row for each cluster, and one for each pair of adjacent clusters."""

    clusters: Floats
    centres: Floats  # (clusters, columns)
    scatters: Floats  # (clusters, columns, columns), lower triangle, about the centre
    ends: Ints  # (borders, 2)
    borders: Floats

    def copy(self) -> "Statistics":
        return Statistics(*(array.copy() for array in self))


def part_statistics(graph: Graph, parts: Ints) -> Statistics:
    """Measure every part and every border in one pass over the edges."""
    geometry = graph.known_geometry()
    starts, members = members_by_group(parts)
    n_parts, columns = len(starts) - 1, geometry.points.shape[1]
    clusters = np.zeros((n_parts, CLUSTER_COLUMNS))
    centres, scatters = np.zeros((n_parts, columns)), np.zeros((n_parts, columns, columns))
    log_radii = np.log(geometry.radii)

    def measure(first: int, last: int) -> tuple[Ints, Floats]:
        _measure_insides(
            graph.vertex_weights, log_radii, geometry.log_density, geometry.points,
            starts, members, first, last, clusters, centres, scatters,
        )  # fmt: skip
        room = 8 * (last - first)
        while True:
            ends, borders = np.empty((room, 2), np.int32), np.zeros((room, PLACE + columns))
            count = _measure_borders(
                graph.csr, geometry.log_density, geometry.points, parts, starts, members,
                first, last, np.full(n_parts, -1), clusters, ends, borders,
            )  # fmt: skip
            if count <= room:
                return ends[:count], borders[:count]
            room = count

    pieces = map_ranges(measure, n_parts, group_grain(graph, n_parts))
    ends, borders = (np.concatenate(column) for column in zip(*pieces, strict=True))
    clusters[:, PEAK] = clusters[:, DENSITY] / clusters[:, MASS]
    borders[:, SADDLE] = borders[:, BORDER_DENSITY] / borders[:, WEIGHT]
    clusters[:, OUTER_WEIGHT] = np.bincount(ends.ravel(), borders[:, WEIGHT].repeat(2), n_parts)
    sources, targets, lengths = geometry.bridges
    pairs = np.sort([parts[sources], parts[targets]], axis=0)
    _mark_bridges(ends[:, 0].searchsorted(pairs[0]), pairs, lengths, ends, borders)
    return Statistics(clusters, centres, scatters, ends, borders)


def leak(statistics: Statistics, labels: Ints) -> float:
    """The share of all edge weight that lies between clusters. `labels` are the parts'."""
    ends = labels[statistics.ends]
    crossing = statistics.borders[ends[:, 0] != ends[:, 1], WEIGHT].sum()
    return 2 * crossing / statistics.clusters[:, VOLUME].sum()


@lean_kernel
def _mark_bridges(firsts: Ints, pairs: Ints, lengths: Floats, ends: Ints, borders: Floats) -> None:
    """Borders are in the order of their lower part; `firsts` is where each bridge's begin."""
    for bridge in range(len(lengths)):
        row = firsts[bridge]
        while row < len(ends) and ends[row, 0] == pairs[0, bridge]:
            if ends[row, 1] == pairs[1, bridge]:
                borders[row, BRIDGE] = lengths[bridge]
            row += 1


@lean_kernel
def _measure_insides(
    masses: Floats,
    log_radii: Floats,
    log_density: Floats,
    points: Floats,
    starts: Ints,
    members: Ints,
    first: int,
    last: int,
    clusters: Floats,
    centres: Floats,
    scatters: Floats,
) -> None:
    columns = points.shape[1]
    for part in range(first, last):
        clusters[part, SIZE] = starts[part + 1] - starts[part]
        for position in range(starts[part], starts[part + 1]):
            vertex = np.uint32(members[position])
            mass = masses[vertex]
            clusters[part, MASS] += mass
            clusters[part, LOG_RADIUS] += mass * log_radii[vertex]
            clusters[part, DENSITY] += mass * log_density[vertex]
            clusters[part, DENSITY_SQUARED] += mass * log_density[vertex] * log_density[vertex]
            for i in range(columns):
                centres[part, i] += mass * points[vertex, i]
        for i in range(columns):
            centres[part, i] /= clusters[part, MASS]
        for position in range(starts[part], starts[part + 1]):
            vertex = np.uint32(members[position])
            for i in range(columns):
                offset = masses[vertex] * (points[vertex, i] - centres[part, i])
                for j in range(i + 1):
                    scatters[part, i, j] += offset * (points[vertex, j] - centres[part, j])


@lean_kernel
def _measure_borders(
    csr: tuple[Ints, Ints, Floats],
    log_density: Floats,
    points: Floats,
    parts: Ints,
    starts: Ints,
    members: Ints,
    first: int,
    last: int,
    row_of: Ints,
    clusters: Floats,
    ends: Ints,
    borders: Floats,
) -> int:
    """Return how many borders there are, even if they did not all fit."""
    indptr, indices, weights = csr
    count = 0
    for part in range(first, last):
        first_row, volume, degree = count, 0.0, 0
        for position in range(starts[part], starts[part + 1]):
            vertex = np.uint32(members[position])
            degree += indptr[vertex + 1] - indptr[vertex]
            for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
                neighbor, weight = np.uint32(indices[edge]), np.float64(weights[edge])
                volume += weight
                other = parts[neighbor]
                if other <= part:
                    continue
                if row_of[other] < first_row:
                    row_of[other] = count
                    count += 1
                row = row_of[other]
                if row < len(ends):
                    ends[row, 0], ends[row, 1] = part, other
                    borders[row, EDGES] += 1
                    borders[row, WEIGHT] += weight
                    borders[row, STRONGEST] = max(borders[row, STRONGEST], weight)
                    half = weight / 2
                    borders[row, BORDER_DENSITY] += half * (
                        log_density[vertex] + log_density[neighbor]
                    )
                    for i in range(points.shape[1]):
                        borders[row, PLACE + i] += half * (points[vertex, i] + points[neighbor, i])
        clusters[part, VOLUME], clusters[part, DEGREE] = volume, degree
    return count


@lean_kernel
def absorb_cluster(statistics: Statistics, border: int) -> None:
    """Add the second cluster of a border to the first."""
    clusters, centres, scatters, ends, borders = statistics
    a, b = ends[border, 0], ends[border, 1]
    share = clusters[b, MASS] / (clusters[a, MASS] + clusters[b, MASS])
    for i in range(centres.shape[1]):
        shift = clusters[a, MASS] * share * (centres[b, i] - centres[a, i])
        for j in range(i + 1):
            scatters[a, i, j] += scatters[b, i, j] + shift * (centres[b, j] - centres[a, j])
    for i in range(centres.shape[1]):
        centres[a, i] += share * (centres[b, i] - centres[a, i])
    seam = min(clusters[a, MASS], clusters[b, MASS]) ** 2
    sparser = min(
        clusters[a, DENSITY] / clusters[a, MASS], clusters[b, DENSITY] / clusters[b, MASS]
    )
    dip = sparser - borders[border, BORDER_DENSITY] / borders[border, WEIGHT]
    clusters[a, SEAMS] += seam
    clusters[a, SEAM_LOG_WEIGHT] += seam * np.log(max(borders[border, WEIGHT], 0.01))
    clusters[a, SEAM_DIP] += seam * dip
    for column in range(PEAK):
        clusters[a, column] += clusters[b, column]
    clusters[a, PEAK] = max(clusters[a, PEAK], clusters[b, PEAK])
    clusters[a, OUTER_WEIGHT] -= 2 * borders[border, WEIGHT]


@lean_kernel
def absorb_border(borders: Floats, kept: int, dropped: int) -> None:
    """Add one border to another, now that they lie between the same two clusters."""
    for column in range(borders.shape[1]):
        if STRONGEST <= column < PLACE:
            borders[kept, column] = max(borders[kept, column], borders[dropped, column])
        else:
            borders[kept, column] += borders[dropped, column]


@inlined
def hollowness(log_spread: Any, log_radius: Any, log_size: Any, columns: int) -> Any:
    """How much wider a cluster is than its vertices would be if packed into a ball, as a log."""
    return log_spread - log_radius - log_size / columns
