"""Which counts of clusters a tree supports, and which of its merges were close calls."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from chameleon.cutting import PolishedCut
from chameleon.cutting.boundaries import priorities
from chameleon.cutting.branches import Branches, branches_of
from chameleon.cutting.height import count_at, judged_heights, likeliest_count
from chameleon.graph.statistics import MASS, Statistics, part_statistics
from chameleon.graph.structure import Graph
from chameleon.merging.fitted import APART
from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.stages import Tree

_CUTS, _CAUTION = 100, 3.0  # the standard deviation of their thresholds, in log odds
_MOST_BY_GAPS, _CUTS_PER_LOG_GAP = 40, 10
_ALIKE = 0.2  # in log counts
_LEAST_SUPPORT = 0.02
_CLOSE_CALL = 1.5  # log odds


class Count(NamedTuple):
    n_clusters: int
    support: float


def plausible_counts(graph: Graph, tree: Tree, cut: Any, found: int | None) -> list[Count]:
    """`found` is the count that the cut chose, if it was left to."""
    draws = _drawn_counts(graph, tree, cut)
    if found:  # the cut also weighs what a threshold cannot, and so has a say of its own
        draws = np.r_[np.full(len(draws) // 4 + 1, found), draws]
    left, counts = np.ones(len(draws), bool), list[Count]()
    while left.mean() >= _LEAST_SUPPORT:
        names = np.array([found]) if found and not counts else np.unique(draws[left])
        near = left & (np.abs(np.log(draws / names[:, None])) <= _ALIKE)
        best = (2 * near.sum(axis=1) + (draws == names[:, None]).sum(axis=1)).argmax()
        counts.append(Count(int(names[best]), round(float(near[best].mean()), 3)))
        left &= ~near[best]
    return sorted((c for c in counts if c.support >= _LEAST_SUPPORT), key=lambda c: -c.support)


def close_calls(graph: Graph, tree: Tree, cut: Any, n_clusters: int | None) -> Mask:
    """The merges that were nearly as likely to cross a boundary as not."""
    if tree.evidence is None or not len(tree.linkage):
        return np.zeros(len(tree.linkage), bool)
    return np.abs(_odds(graph, tree, cut, n_clusters)[0]) < _CLOSE_CALL


def _odds(
    graph: Graph, tree: Tree, cut: Any, count: int | None
) -> tuple[Floats, Branches, Statistics]:
    statistics = tree.statistics or part_statistics(graph, tree.parts)
    branches = branches_of(tree.linkage, statistics.clusters[:, MASS])
    judge = cut if isinstance(cut, PolishedCut) else PolishedCut()
    return judge.boundary_odds(graph, tree, branches, statistics, count), branches, statistics


def _drawn_counts(graph: Graph, tree: Tree, cut: Any) -> Ints:
    shares = (np.arange(_CUTS) + 0.5) / _CUTS
    if not len(judged_heights(tree)):
        return np.array([likeliest_count(tree)])
    if (evidence := tree.evidence) is None:  # then a count is as good as its stretch of heights
        upper = np.log(heights := judged_heights(tree))[(len(heights) - 1) // 2 :]
        levels = np.exp(upper[0] + shares * (upper[-1] - upper[0]))
        return np.array([count_at(tree, level) for level in levels])
    odds, branches, statistics = _odds(graph, tree, cut, None)
    worths = (
        priorities(odds - threshold, branches, statistics, evidence, None)
        for threshold in map(NormalDist(0, _CAUTION).inv_cdf, shares)
    )
    counts = [1 + branches.to_undo(worth, None).sum() for worth in worths]
    # Clusters that lie apart may form groups that lie much farther apart.
    gaps = evidence.log_odds[evidence.log_odds >= APART]
    cuts = min(int(_CUTS_PER_LOG_GAP * np.ptp(gaps)), _MOST_BY_GAPS) if len(gaps) else 0
    levels = [gaps.min() + np.ptp(gaps) * (each + 0.5) / cuts for each in range(cuts)]
    return np.array(counts + [1 + (gaps > level).sum() for level in levels])
