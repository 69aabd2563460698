"""A Gaussian mixture's clusters beside the tree's, described for the network that chooses."""

from typing import NamedTuple

import numpy as np

from chameleon.cutting.count import part_clusters_at
from chameleon.cutting.merits import merits
from chameleon.cutting.mixture import Mixture, fit_mixture
from chameleon.fitted.network import Features
from chameleon.graph.statistics import MASS, WEIGHT, Statistics, leak, part_statistics
from chameleon.graph.structure import SEVERED, Graph
from chameleon.merging.fitted import APART
from chameleon.merging.ward import ward_tree
from chameleon.runtime.arrays import Floats, Ints

_MOST_COMPONENTS = 200  # EM costs their number times the number of parts
_MOST_SINGLE_POINTS = 1500  # beyond this, whole parts are the mixture's observations
_BEYOND_DOUBT = 6.0  # log odds: 400 to 1
_TOUCHING = 0.002  # the share of edge weight between clusters
_BLIND, _MOST_BLIND_WORK = 0.3, 2_000_000  # a share of the scatter; vertices times count squared


class Alternative(NamedTuple):
    """A mixture, and how its clusters compare with the tree's."""

    mixture: Mixture
    parts: Ints
    features: Features

    def labels(self, graph: Graph) -> Ints:
        return self.mixture.point_labels(graph.known_geometry().points, self.parts)


def mixture_alternative(
    graph: Graph,
    parts: Ints,
    statistics: Statistics,
    plain: Ints,
    worst_kept: float,
    best_undone: float,
) -> Alternative | None:
    """None where a mixture has nothing to add: no positions, or clusters that are clearly apart.

    The last three are a `Draft`.
    """
    geometry, count = graph.known_geometry(), plain.max() + 1
    if not 1 < count <= min(_MOST_COMPONENTS, graph.n_vertices / 5) or not geometry.points.size:
        return None
    is_beyond_doubt = best_undone > _BEYOND_DOUBT and worst_kept < 0
    if best_undone >= APART or (is_beyond_doubt and leak(statistics, plain) < _TOUCHING):
        return None
    if _are_blind(statistics, count) and graph.n_vertices * count**2 <= _MOST_BLIND_WORK:
        start, as_points = _halved(geometry.points, count), True
    else:
        start = part_clusters_at(ward_tree(parts, statistics), count)
        start = start[parts] if (as_points := graph.n_vertices <= _MOST_SINGLE_POINTS) else start
    if as_points:
        plain, parts = plain[parts], np.arange(len(parts), dtype=np.int32)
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


def _are_blind(statistics: Statistics, count: int) -> bool:
    """Whether parts are mixed even along the leading axes, as when noise drowns the neighbours."""
    axes, masses = slice(min(count - 1, 2)), statistics.clusters[:, MASS]
    within = np.einsum("pii->i", statistics.scatters)
    centres = statistics.centres - masses @ statistics.centres / masses.sum()
    total = within + masses @ centres**2
    leading = np.argsort(-total)[axes]
    return bool((within[leading] > _BLIND * total[leading]).any())


def _halved(points: Floats, count: int) -> Ints:
    """Groups made by halving the most scattered one across its long axis, again and again."""
    groups = np.zeros(len(points), np.int32)
    for new in range(1, count):
        offsets = [
            points[groups == each] - points[groups == each].mean(axis=0) for each in range(new)
        ]
        scatters, axes = np.linalg.eigh([each.T @ each for each in offsets])
        widest = int(scatters[:, -1].argmax())
        is_above = offsets[widest] @ axes[widest, :, -1] > 0
        groups[np.flatnonzero(groups == widest)[is_above]] = new
    return groups
