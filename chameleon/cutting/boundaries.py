"""Which merges crossed a boundary between clusters, judged with the whole tree in sight."""

import numpy as np

from chameleon.cutting.branches import Branches
from chameleon.fitted.network import Features
from chameleon.graph.statistics import MASS, OUTER_WEIGHT, SIZE, VOLUME, WEIGHT, Statistics
from chameleon.graph.structure import SEVERED, Geometry
from chameleon.merging.fitted import APART
from chameleon.recipe import Constants
from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.stages import Evidence

_SURE = 10.0  # log odds beyond this say no more
SIZEABLE = 0.25  # of the mean cluster
_FORCED = np.inf


def boundary_features(
    branches: Branches,
    statistics: Statistics,
    evidence: Evidence,
    geometry: Geometry,
    count: int | None,
) -> Features:
    """Each merge beside its neighbours in the tree, and beside the count or a guess at it."""
    (light, heavy), shares = branches.children.T, branches.shares
    n_parts, ties = len(light) + 1, evidence.ties
    odds = evidence.log_odds.clip(-_SURE, _SURE)
    heights, node_odds = np.maximum.accumulate(odds), np.r_[np.full(n_parts, -_SURE), odds]
    sizes, volumes, _ = totals = _node_totals(branches, statistics, ties)
    leaks = np.log(np.maximum(totals[2], 0) / volumes + 1e-3)

    # Before each merge, and after the last: how many equal clusters would hold as many pairs.
    pairs = np.r_[(shares[:n_parts] ** 2).sum(), 2 * shares[light] * shares[heavy]].cumsum()
    doubted, even, rejected = heights.searchsorted([-1.5, 0, 2], "right")
    scale = count or 1 / pairs[even]
    log_counts, log_scale = -np.log(pairs * scale), np.log(scale)
    is_sizeable = shares[light] >= SIZEABLE / scale
    sizeable_left = is_sizeable[::-1].cumsum()[::-1] + 1
    log_shares = np.log(shares)
    return {
        "odds": odds,
        "height": heights,
        "odds_within_light": node_odds[light],
        "odds_within_heavy": node_odds[heavy],
        "light_size": np.log(sizes[light]),
        "heavy_size": np.log(sizes[heavy]),
        "light_by_mean": log_shares[light] + log_scale,
        "heavy_by_mean": log_shares[heavy] + log_scale,
        "cut_by_light": np.log(ties / volumes[light] + 1e-4),
        "cut_by_heavy": np.log(ties / volumes[heavy] + 1e-4),
        "light_leak": leaks[light],
        "heavy_leak": leaks[heavy],
        "count_here": log_counts[:-1],
        "merges_left": np.log(np.arange(n_parts, 1, -1)) - log_scale,
        "sizeable_left": np.log(sizeable_left) - log_scale,
        "is_given": count is not None,
        "count": log_scale,
        "count_if_doubting": log_counts[doubted],
        "count_at_even_odds": log_counts[even],
        "count_if_sure": log_counts[rejected],
        "rejected": np.log(n_parts - even) - log_scale,
        "sizeable_rejected": np.log1p((is_sizeable & (odds > 0)).sum()) - log_scale,
        "height_at_count": heights[min((sizeable_left > scale).sum(), len(odds) - 1)],
        "leak": np.log(2 * ties[even:].sum() / volumes[-1] + 1e-3),
        "density_unit": geometry.density_unit,
        "neighbors": np.log(geometry.n_neighbors),
        "unevenness": geometry.unevenness,
    }


def priorities(
    odds: Floats,
    branches: Branches,
    statistics: Statistics,
    evidence: Evidence,
    count: int | None,
    constants: Constants,
) -> Floats:
    """What undoing each merge is worth, given the log odds that it crossed a boundary.

    Whatever the odds, gaps come first and the widest of them before the rest. Only a speck beyond
    a gap must compete for a place within a count, and a speck that touches is no cluster unasked.
    """
    sizes = branches.totals(statistics.clusters[:, SIZE, None])[branches.children[:, 0], 0]
    is_gap, is_few = evidence.ties < SEVERED, sizes < constants.fewest_rows
    if count is None:
        is_speck = _is_speck(sizes, branches.lighter, statistics, constants)
        return np.where(is_gap, _FORCED, np.where(is_speck, -1.0, odds))
    by_mean = branches.lighter * count
    worth = np.where(is_gap, 1.0, np.tanh(odds / 2)) * np.sqrt(branches.lighter)
    # If the count asks for more than the odds support: the last sizeable merges, then the largest.
    worth = np.where(worth > 0, worth, np.minimum(by_mean, SIZEABLE) - 1)
    is_enough = (by_mean >= constants.least_share) | (is_gap & ~is_few)
    is_forced = (evidence.log_odds >= APART) & is_enough
    return np.where(is_forced, _FORCED, worth)  # of equals, the last merge is undone first


def _node_totals(branches: Branches, statistics: Statistics, ties: Floats) -> Floats:
    """Each node's vertices, its volume, and the weight of the edges that leave it."""
    of_nodes = np.zeros((len(branches.shares), 3))
    of_nodes[: len(ties) + 1] = statistics.clusters[:, [SIZE, VOLUME, OUTER_WEIGHT]]
    of_nodes[len(ties) + 1 :, 2] = -2 * ties
    return branches.totals(of_nodes).T


def specks(labels: Ints, statistics: Statistics, constants: Constants) -> Mask:
    """The parts whose cluster is a speck that touches another, as its splits may have left it."""
    sizes, masses = (np.bincount(labels, statistics.clusters[:, each]) for each in (SIZE, MASS))
    is_speck = _is_speck(sizes, masses / masses.sum(), statistics, constants)
    ends = labels[statistics.ends]
    touching = ends[(ends[:, 0] != ends[:, 1]) & (statistics.borders[:, WEIGHT] >= SEVERED)]
    return (is_speck & (np.bincount(touching.ravel(), minlength=len(sizes)) > 0))[labels]


def _is_speck(sizes: Floats, shares: Floats, statistics: Statistics, constants: Constants) -> Mask:
    """Few vertices, and no more weight than a few."""
    return np.maximum(sizes, shares * statistics.clusters[:, SIZE].sum()) < constants.fewest_rows
