"""Which counts of clusters a tree supports, and which of its merges were close calls."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from chameleon.cutting import JudgedCut, PolishedCut
from chameleon.cutting.boundaries import priorities
from chameleon.cutting.branches import Branches, branches_of
from chameleon.cutting.height import count_at, judged_heights, likeliest_count
from chameleon.fit import Fit
from chameleon.graph.statistics import MASS, Statistics, part_statistics
from chameleon.merging.fitted import APART
from chameleon.recipe import following
from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.survey import Survey

_CUTS, _CAUTION = 100, 3.0  # the standard deviation of their thresholds, in log odds
_MOST_BY_GAPS, _CUTS_PER_LOG_GAP = 40, 10
_ALIKE = 0.2  # in log counts
_LEAST_SUPPORT = 0.02
_OPEN_MIND = 2.0  # times the temperature of the vote
_CLOSE_CALL = 1.5  # log odds


class Count(NamedTuple):
    n_clusters: int
    support: float


def plausible_counts(fit: Fit, survey: Survey | None) -> list[Count]:
    """By the votes of the `survey`, if there is one, and else by the tree's merges."""
    shares = (np.arange(_CUTS) + 0.5) / _CUTS
    draws = _voted_counts(survey, shares) if survey else _drawn_counts(fit, shares)
    found = None if fit.data.n_clusters else int(fit.labels.max()) + 1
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


def close_calls(fit: Fit) -> Mask:
    """The merges that were nearly as likely to cross a boundary as not."""
    if fit.tree.evidence is None or not len(fit.tree.linkage):
        return np.zeros(len(fit.tree.linkage), bool)
    return np.abs(_odds(fit, fit.data.n_clusters)[0]) < _CLOSE_CALL


def _odds(fit: Fit, count: int | None) -> tuple[Floats, Branches, Statistics]:
    graph, tree, cut = fit.graph, fit.tree, fit.stages["cutting"]
    statistics = tree.statistics or part_statistics(graph, tree.parts)
    branches = branches_of(tree.linkage, statistics.clusters[:, MASS])
    cut = cut.local_cut if isinstance(cut, JudgedCut) else cut
    judge = following(cut if isinstance(cut, PolishedCut) else PolishedCut(), fit.recipe)
    return judge.boundary_odds(graph, tree, branches, statistics, count), branches, statistics


def _voted_counts(survey: Survey, shares: Floats) -> Ints:
    votes, counts = survey.votes(survey.ratings / _OPEN_MIND), survey.proposals.counts
    order = np.argsort(counts, kind="stable")
    return counts[order][votes[order].cumsum().searchsorted(shares)]


def _drawn_counts(fit: Fit, shares: Floats) -> Ints:
    tree, constants = fit.tree, fit.recipe.constants
    if not len(judged_heights(tree)):
        return np.array([likeliest_count(tree)])
    if (evidence := tree.evidence) is None:  # then a count is as good as its stretch of heights
        upper = np.log(heights := judged_heights(tree))[(len(heights) - 1) // 2 :]
        levels = np.exp(upper[0] + shares * (upper[-1] - upper[0]))
        return np.array([count_at(tree, level) for level in levels])
    odds, branches, statistics = _odds(fit, None)
    worths = (
        priorities(odds - threshold, branches, statistics, evidence, None, constants)
        for threshold in map(NormalDist(0, _CAUTION).inv_cdf, shares)
    )
    counts = [1 + branches.to_undo(worth, None).sum() for worth in worths]
    # Clusters that lie apart may form groups that lie much farther apart.
    gaps = evidence.log_odds[evidence.log_odds >= APART]
    cuts = min(int(_CUTS_PER_LOG_GAP * np.ptp(gaps)), _MOST_BY_GAPS) if len(gaps) else 0
    levels = [gaps.min() + np.ptp(gaps) * (each + 0.5) / cuts for each in range(cuts)]
    return np.array(counts + [1 + (gaps > level).sum() for level in levels])
