"""Examples for the choices after merging: boundary or not, mixture or tree, noise or member."""

import numpy as np

from chameleon.cutting import PolishedCut
from chameleon.cutting.boundaries import boundary_features
from chameleon.cutting.branches import branches_of
from chameleon.cutting.second_opinion import mixture_alternative
from chameleon.fitted.network import Features
from chameleon.graph.statistics import MASS
from chameleon.merging import FittedScore
from chameleon.metrics import ari, cluster_count
from chameleon.noise.fitted import noise_features
from chameleon.recipe import Recipe
from chameleon.runtime.arrays import Floats, Ints
from chameleon.training.descent import Lessons, examples_of
from chameleon.training.problems import Problem

MERGES_SAMPLED = 150  # at most, from one tree
# The least weight of a merge, however few pairs it decides: ARI barely sees a spurious crumb.
LEAST_STAKE = 0.02
NOISE_ROWS, CLEAN_ROWS = 400, 60  # sampled from a problem with noise, and from one without


def boundary_examples(problem: Problem, rng: np.random.Generator, recipe: Recipe) -> Lessons:
    """A merge is a boundary if undoing it raises the ARI, and weighs by how much is at stake."""
    graph, parts, vertices, truth = problem
    tree, count = FittedScore(recipe=recipe).merge(graph, parts), cluster_count(truth)
    if not (tree.statistics and tree.evidence and len(tree.linkage)):
        return []
    branches = branches_of(tree.linkage, tree.statistics.clusters[:, MASS])
    members = np.zeros((parts.max() + 1, truth.max() + 2))
    np.add.at(members, (parts[vertices], truth + 1), 1)
    nodes = branches.totals(members)
    light, heavy = nodes[branches.children.T, 1:]
    joined, agreeing = light.sum(axis=1) * heavy.sum(axis=1), (light * heavy).sum(axis=1)
    gains = _break_even(members[:, 1:], joined, agreeing) - agreeing / np.maximum(joined, 1)
    rows = nodes[branches.children[:, 0]].sum(axis=1)
    gains[light.sum(axis=1) <= 0.3 * rows] = -0.2  # background is no cluster of its own
    stakes = np.sqrt(np.minimum(2 * rows * heavy.sum(axis=1) / (nodes[-1, 1:] ** 2).sum(), 1))
    chances = np.maximum(3 * stakes, 0.5 * (tree.linkage[:, 2] > 0.3)) + 1e-3
    chances = np.minimum(chances * min(1, MERGES_SAMPLED / chances.sum()), 1)
    weights = (stakes + LEAST_STAKE) * (abs(gains) + 0.02) / chances
    found = []
    for given in (None, count) if count > 1 else (None,):
        features = boundary_features(
            branches, tree.statistics, tree.evidence, graph.known_geometry(), given
        )
        kept = np.flatnonzero(rng.random(len(chances)) < chances)
        if len(kept):
            examples = examples_of(_cases(features, kept), gains[kept] > 0, weights[kept])
            found.append(("boundaries", examples))
    return found


def _break_even(members: Floats, joined: Floats, agreeing: Floats) -> float:
    """The share of agreeing pairs from which a merge raises the ARI, near the tree's best cut."""
    same, everything = (members.sum(axis=0) ** 2).sum() / 2, members.sum() ** 2 / 2
    chance = same / everything
    right = np.r_[(members**2).sum() / 2, agreeing].cumsum()
    together = np.r_[(members.sum(axis=1) ** 2).sum() / 2, joined].cumsum()
    best = np.max((right - chance * together) / ((together + same) / 2 - chance * together + 1e-9))
    return min(best / 2 + (1 - best) * chance, 0.5)


def polish_examples(problem: Problem, rng: np.random.Generator, recipe: Recipe) -> Lessons:
    """Those for the judge of mixtures, and those for noise."""
    graph, parts, vertices, truth = problem
    tree, cut = FittedScore(recipe=recipe).merge(graph, parts), PolishedCut(recipe=recipe)
    if not tree.statistics or len(tree.linkage) < 2:
        return []
    choices = []
    for count in (min(cluster_count(truth), parts.max() + 1), None):
        draft = cut.draft(graph, tree, tree.statistics, count)
        labels = cut.settled(graph, parts, tree.statistics, draft.labels)
        if other := mixture_alternative(graph, parts, tree.statistics, *draft):
            gain = ari(truth, other.labels(graph)[vertices]) - ari(truth, labels[vertices])
            choices.append(("mixture", examples_of(other.features, gain > 0, abs(gain) + 0.002)))
    rows = rng.permutation(len(truth))[: NOISE_ROWS if (truth < 0).any() else CLEAN_ROWS]
    features = _cases(noise_features(graph, labels), vertices[rows])
    return [*choices, ("noise", examples_of(features, truth[rows] < 0, 1))]


def _cases(features: Features, chosen: Ints) -> Features:
    return {name: each[chosen] if np.ndim(each) else each for name, each in features.items()}
