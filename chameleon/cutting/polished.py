"""The default cut: at even odds or at a count, with a second opinion on clusters that overlap."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.cutting.count import clusters_at, part_clusters_at
from chameleon.cutting.height import likeliest_count
from chameleon.cutting.major import MajorCut
from chameleon.cutting.mixture import fit_mixture
from chameleon.graph.structure import Geometry, Graph
from chameleon.merging import statistics as columns
from chameleon.merging.fitted import APART
from chameleon.merging.statistics import Statistics, part_statistics
from chameleon.merging.ward import ward_tree
from chameleon.network import Network, log_odds_of_rows, shipped_network
from chameleon.stages import Tree

_MOST_COMPONENTS = 200  # EM costs their number times the number of parts


class Alternative(NamedTuple):
    """A mixture's clusters, and how they compare with the tree's."""

    labels: Ints
    features: Floats


@dataclass(frozen=True)
class PolishedCut:
    """Cuts the tree, and lets a Gaussian mixture redraw the clusters where it fits them better.

    Without a count, every merge that was more likely wrong than right is undone. If some of the
    clusters then touch, a mixture with as many components is fitted, and a small network chooses
    between the two results from how well each is separated and how compact it is.
    Both steps read heights as odds, so a tree that is not calibrated gets the `MajorCut` instead.

    Parameters
    ----------
    mixture : bool
        Whether to try the mixture.
    network : Network, optional
        In place of the one that ships with the package.
    """

    mixture: bool = True
    network: Network | None = None

    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        if not tree.calibrated:
            return MajorCut().cut(graph, tree, n_clusters)
        labels = clusters_at(tree, n_clusters or likeliest_count(tree))
        if self.mixture and (other := mixture_alternative(graph, tree, labels)):
            network = self.network or shipped_network("mixture")
            if log_odds_of_rows(network, other.features[None])[0] > 0:
                return other.labels
        return labels


def mixture_alternative(graph: Graph, tree: Tree, labels: Ints) -> Alternative | None:
    """None where a mixture has nothing to add: no positions, or no clusters that touch."""
    geometry, count = graph.known_geometry(), int(labels.max()) + 1
    heights = np.r_[0, tree.linkage[:, 2]]
    if not 1 < count <= min(_MOST_COMPONENTS, graph.n_vertices / 5) or not geometry.points.size:
        return None
    if heights[1 - count] >= APART:
        return None
    statistics = tree.statistics or part_statistics(graph, tree.parts)
    start = part_clusters_at(ward_tree(tree.parts, statistics), count)
    mixture = fit_mixture(geometry.points, graph.vertex_weights, tree.parts, statistics, start)
    shared = np.bincount(labels * count + mixture.labels, minlength=count**2).reshape(count, count)
    if not shared.any(axis=0).all():
        return None
    plain, redrawn = (
        _merits(part_statistics(graph, each), geometry) for each in (labels, mixture.labels)
    )
    context = (
        shared.max(axis=0).sum() / len(labels),
        shared.max(axis=1).sum() / len(labels),
        np.log(mixture.overlap + 1e-4),
        *np.log(heights[[-count, 1 - count, -1]].clip(1e-3, APART)),
        np.log(count),
        np.log(len(labels) / count),
        (2 / geometry.dimension) ** 0.5,
        geometry.points.shape[1] ** -0.5,
        geometry.unevenness,
    )
    return Alternative(mixture.labels, np.r_[redrawn, redrawn - plain, context].astype(np.float32))


def _merits(statistics: Statistics, geometry: Geometry) -> Floats:
    """Unit-free measures of a clustering: its cut, its balance, its dips and its compactness."""
    clusters, width = statistics.clusters.T, statistics.centres.shape[1]
    masses, sizes = clusters[columns.MASS], clusters[columns.SIZE]
    shares, log_radii = masses / masses.sum(), clusters[columns.LOG_RADIUS] / masses
    leaks = clusters[columns.OUTER_WEIGHT] / clusters[columns.VOLUME]
    blur = 0.05 * np.exp(2 * log_radii)[:, None] / width
    variances = np.linalg.eigvalsh(statistics.scatters / masses[:, None, None]).clip(0) + blur
    hollowness = np.log(variances).mean(axis=1) / 2 - log_radii - np.log(sizes) / width
    densities, borders = clusters[columns.DENSITY] / masses, statistics.borders.T
    dips = (
        densities[statistics.ends].min(axis=1)
        - borders[columns.BORDER_DENSITY] / borders[columns.WEIGHT]
    )
    return np.array([
        np.log(shares @ leaks + 1e-4),
        np.log(leaks.max() + 1e-4),
        shares @ np.log(leaks * sizes ** (1 / geometry.dimension) + 1e-2),
        shares @ np.log(shares * len(shares)),
        np.log(shares.min() * len(shares)),
        np.average(dips, weights=borders[columns.WEIGHT]) * (2 / geometry.dimension) ** 0.5,
        shares @ hollowness,
        np.sqrt(shares @ (hollowness - shares @ hollowness) ** 2),
        shares @ (np.log(variances[:, -1]) - np.log(variances).mean(axis=1)),
    ])  # fmt: skip
