"""A Gaussian mixture's clusters beside the tree's, described for the network that chooses."""

from typing import NamedTuple

import numpy as np

from chameleon.cutting.count import part_clusters_at
from chameleon.cutting.merits import merits
from chameleon.cutting.mixture import Mixture, fit_mixture
from chameleon.fitted.network import Features
from chameleon.graph.statistics import MASS, WEIGHT, Statistics, part_statistics
from chameleon.graph.structure import SEVERED, Graph
from chameleon.merging.fitted import APART
from chameleon.merging.ward import ward_tree
from chameleon.runtime.arrays import Floats, Ints

_MOST_COMPONENTS = 200  # EM costs their number times the number of parts
_MOST_SINGLE_POINTS = 1500  # beyond this, whole parts are the mixture's observations
_BEYOND_DOUBT = 6.0  # log odds: 400 to 1


class Alternative(NamedTuple):
    """A mixture, and how its clusters compare with the tree's."""

    mixture: Mixture
    parts: Ints
    features: Features

    def labels(self, graph: Graph) -> Ints:
        return self.mixture.point_labels(graph.known_geometry().points, self.parts)


def mixture_alternative(
    graph: Graph, parts: Ints, statistics: Statistics, plain: Ints, doubts: Floats
) -> Alternative | None:
    """None where a mixture has nothing to add: no positions, or clusters that are clearly apart.

    `plain` and `doubts` are as in a `Draft`.
    """
    geometry, count, (worst_kept, best_undone) = graph.known_geometry(), plain.max() + 1, doubts
    if not 1 < count <= min(_MOST_COMPONENTS, graph.n_vertices / 5) or not geometry.points.size:
        return None
    if best_undone >= APART or (best_undone > _BEYOND_DOUBT and worst_kept < 0):
        return None
    start = part_clusters_at(ward_tree(parts, statistics), count)
    if graph.n_vertices <= _MOST_SINGLE_POINTS:
        plain, start, parts = plain[parts], start[parts], np.arange(len(parts), dtype=np.int32)
        statistics = part_statistics(graph, parts)
    mixture = fit_mixture(statistics, start)
    redrawn, masses = mixture.shares.argmax(axis=0), statistics.clusters[:, MASS]
    shares = masses / masses.sum()
    shared = np.bincount(plain * count + redrawn, shares, count**2).reshape(count, count)
    gaps = statistics.ends[statistics.borders[:, WEIGHT] < SEVERED].T
    closes_gap = (plain[gaps[0]] != plain[gaps[1]]) & (redrawn[gaps[0]] == redrawn[gaps[1]])
    if closes_gap.any() or not shared.any(axis=0).all():
        return None
    before, after = (merits(statistics, each, geometry) for each in (plain, redrawn))
    features = after | {f"{name}_gain": after[name] - before[name] for name in after}
    features |= {
        "mixture_purity": shared.max(axis=0).sum(),
        "tree_purity": shared.max(axis=1).sum(),
        "overlap": np.log(1.0001 - mixture.shares.max(axis=0) @ shares),
        "worst_kept": max(worst_kept, -_BEYOND_DOUBT),
        "best_undone": best_undone,
        "count": np.log(count),
        "cluster_size": np.log(graph.n_vertices / count),
        "over_parts": graph.n_vertices > len(masses),
        "density_unit": geometry.density_unit,
        "columns": geometry.points.shape[1] ** -0.5,
        "unevenness": geometry.unevenness,
    }
    return Alternative(mixture, parts, features)
