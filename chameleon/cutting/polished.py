"""The default cut: at even odds or at a count, with a second opinion on clusters that overlap."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from chameleon.cutting.count import clusters_at, part_clusters_at
from chameleon.cutting.height import likeliest_count
from chameleon.cutting.major import MajorCut
from chameleon.cutting.merits import merits
from chameleon.cutting.mixture import Mixture, fit_mixture
from chameleon.fitted.network import Features, Network, shipped_network
from chameleon.graph.statistics import MASS, WEIGHT, part_statistics
from chameleon.graph.structure import Graph, kernel_csr
from chameleon.merging.fitted import APART
from chameleon.merging.ward import ward_tree
from chameleon.runtime.arrays import Ints
from chameleon.runtime.parameters import check_range
from chameleon.stages import EVEN_ODDS, Tree

_MOST_COMPONENTS = 200  # EM costs their number times the number of parts
_MOST_SINGLE_POINTS = 1500  # beyond this, whole parts are the mixture's observations
_BEYOND_DOUBT = 6.0  # a height: odds of 400 to 1


class Alternative(NamedTuple):
    """A mixture, and how its clusters compare with the tree's."""

    mixture: Mixture
    parts: Ints
    features: Features

    def labels(self, graph: Graph) -> Ints:
        return self.mixture.point_labels(graph.known_geometry().points, self.parts)


@dataclass(frozen=True)
class PolishedCut:
    """Cuts the tree, and lets a Gaussian mixture redraw the clusters where it fits them better.

    Without a count, every merge that was more likely wrong than right is undone. If some of the
    clusters then touch, a mixture with as many components is fitted, and a small network chooses
    between the two results from how well each is separated and how compact it is.
    Both steps read heights as odds, so a tree that is not calibrated is refused.

    Parameters
    ----------
    mixture : bool
        Whether to try the mixture.
    network : Network, optional
        In place of the one that ships with the package.
    passes : int
        As for `MajorCut`, which is used over the parts if the count is above the likeliest.
    """

    mixture: bool = True
    network: Network | None = None
    passes: int = 5

    def __post_init__(self) -> None:
        check_range("passes", self.passes, 0, np.inf)

    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        if not tree.calibrated:
            raise ValueError(
                "the 'polished' cut reads heights as odds, and this merger's are not; "
                "use cutting='major' or 'auto'"
            )
        count = n_clusters or likeliest_count(tree)
        if self.mixture and (other := mixture_alternative(graph, tree, count)):
            network = self.network or shipped_network("mixture")
            if network.log_odds(other.features)[0] > 0:
                labels = other.labels(graph)
                if np.count_nonzero(np.bincount(labels)) == count:
                    return labels
        if count > likeliest_count(tree):
            # Among merges that all looked right, the last are often just crumbs.
            major = MajorCut(passes=self.passes)
            over_parts = tree._replace(parts=np.arange(len(tree.linkage) + 1, dtype=np.int32))
            return major.cut(_graph_of_parts(graph, tree), over_parts, count)[tree.parts]
        return clusters_at(tree, count)


def _graph_of_parts(graph: Graph, tree: Tree) -> Graph:
    """What contracting the parts would give, without another pass over the edges."""
    clusters, _, _, ends, borders = tree.statistics or part_statistics(graph, tree.parts)
    pairs = (ends.ravel(), ends[:, ::-1].ravel())
    ties = sparse.csr_array((borders[:, WEIGHT].repeat(2).astype(np.float32), pairs))
    return Graph(*kernel_csr(ties), clusters[:, MASS].copy())


def mixture_alternative(graph: Graph, tree: Tree, count: int) -> Alternative | None:
    """None where a mixture has nothing to add: no positions, or clusters that are clearly apart."""
    geometry, heights = graph.known_geometry(), np.r_[0, tree.linkage[:, 2]]
    if not 1 < count <= min(_MOST_COMPONENTS, graph.n_vertices / 5) or not geometry.points.size:
        return None
    last_done, first_undone = heights[-count], heights[1 - count]
    if first_undone >= APART or (first_undone > _BEYOND_DOUBT and last_done < EVEN_ODDS):
        return None
    parts, statistics = tree.parts, tree.statistics or part_statistics(graph, tree.parts)
    plain = part_clusters_at(tree, count)
    start = part_clusters_at(ward_tree(parts, statistics), count)
    if graph.n_vertices <= _MOST_SINGLE_POINTS:
        plain, start, parts = plain[parts], start[parts], np.arange(len(parts), dtype=np.int32)
        statistics = part_statistics(graph, parts)
    mixture = fit_mixture(statistics, start)
    redrawn, masses = mixture.shares.argmax(axis=0), statistics.clusters[:, MASS]
    shares = masses / masses.sum()
    shared = np.bincount(plain * count + redrawn, shares, count**2).reshape(count, count)
    if not shared.any(axis=0).all():
        return None
    before, after = (merits(statistics, each, geometry) for each in (plain, redrawn))
    log_heights = np.log(np.clip([last_done, first_undone, heights[-1]], 1e-3, APART))
    features = after | {f"{name}_gain": after[name] - before[name] for name in after}
    features |= {
        "mixture_purity": shared.max(axis=0).sum(),
        "tree_purity": shared.max(axis=1).sum(),
        "overlap": np.log(1.0001 - mixture.shares.max(axis=0) @ shares),
        **dict(zip(("last_done", "first_undone", "highest"), log_heights, strict=True)),
        "count": np.log(count),
        "cluster_size": np.log(graph.n_vertices / count),
        "over_parts": graph.n_vertices > len(masses),
        "density_unit": geometry.density_unit,
        "columns": geometry.points.shape[1] ** -0.5,
        "unevenness": geometry.unevenness,
    }
    return Alternative(mixture, parts, features)
