"""A few nested clusterings around the fitted one, each worth looking at."""

from collections.abc import Iterable, Iterator

import numpy as np

from chameleon.cutting.count import clusters_at
from chameleon.graph.groups import compact
from chameleon.graph.labellings import effective_count, heaviest_first, majority, meet
from chameleon.graph.small_clusters import without_small
from chameleon.graph.structure import Graph
from chameleon.merging.fitted import APART
from chameleon.runtime.arrays import Floats, Ints
from chameleon.stages import Tree
from chameleon.survey import Survey

MOST_LEVELS = 5
_DISTINCT = 1.25  # the least factor between two levels' effective counts
_STEPS = (1, -1, 2, -2, 3, -3, 4, -4)
_FAR_APART = 3.0
_FOCUS = 0.15  # in log effective counts
_CLEAR_SLACK = 0.4  # of the slack, where the clusters are beyond doubt


def nested_levels(
    graph: Graph, labels: Ints, suggestions: Iterable[Ints], least_share: float, sliver: float
) -> tuple[Ints, ...]:
    """`labels` and the first suggestions that still differ once they nest, coarse to fine.

    Noise is noise at every level. Nesting leaves no cluster under `sliver` of the mean one.
    """
    is_noise = labels < 0
    masses = graph.vertex_weights * np.where(is_noise, 1e-9, 1)
    levels = [compact(np.where(is_noise, labels.max() + 1, labels).astype(np.int32))]
    for suggestion in suggestions:
        scale = effective_count(suggestion, masses)
        position = sum(effective_count(each, masses) < scale for each in levels)
        level = compact(suggestion.astype(np.int32))
        if position < len(levels):
            finer = levels[position]
            level = compact(majority(finer, level, masses))[finer]
        coarser = levels[position - 1] if position else is_noise.astype(np.int32)
        level = meet(coarser, np.where(is_noise, 0, level))
        least = max(least_share, sliver / (suggestion.max() + 1) if position else 0)
        level = without_small(graph, level, least, within=coarser)
        level = _without_strays(level, coarser, masses, least)
        if _is_new(level, levels, masses, bool(is_noise.any())):
            levels.insert(position, level)
        if len(levels) == MOST_LEVELS:
            break
    fitted = labels.max() + is_noise.any()
    return tuple(
        labels if each.max() == fitted else heaviest_first(np.where(is_noise, -1, each), masses)
        for each in levels
    )


def _without_strays(level: Ints, coarser: Ints, masses: Floats, least_share: float) -> Ints:
    """Small pieces that touch no sibling go to the heaviest one."""
    is_small = np.bincount(level, masses) < least_share * masses.sum()
    return compact(np.where(is_small[level], majority(coarser, level, masses)[coarser], level))


def _is_new(level: Ints, levels: list[Ints], masses: Floats, has_noise: bool) -> bool:
    scale = effective_count(level, masses)
    factors = np.array([effective_count(each, masses) for each in levels]) / scale
    is_distinct = (np.maximum(factors, 1 / factors) >= _DISTINCT).all()
    return bool(is_distinct and level.max() > has_noise)


def gap_levels(tree: Tree) -> Iterator[Ints]:
    """Groups of clusters that lie far nearer to each other than to the rest, the clearest first."""
    gaps = tree.linkage[tree.linkage[:, 2] >= APART, 2] if tree.evidence else np.empty(0)
    jumps = np.diff(gaps)  # heights are then log lengths
    for position in np.argsort(-jumps, kind="stable")[:MOST_LEVELS]:
        if jumps[position] > np.log(_FAR_APART):
            yield clusters_at(tree, len(gaps) - position)


def surveyed_levels(survey: Survey, labels: Ints, is_clear: bool) -> Iterator[Ints]:
    """The vote at counts ever farther from that of `labels`, the best rated first."""
    constants, scales = survey.constants, survey.scales
    own = np.log(effective_count(labels + 1, survey.graph.vertex_weights * (labels >= 0)))
    slack = constants.level_slack * (_CLEAR_SLACK if is_clear else 1)
    focused = [
        survey.ratings - constants.temperature * ((scales - target) / _FOCUS) ** 2 / 2
        for step in _STEPS
        if (target := own + step * constants.level_step) > _FOCUS
    ]
    for ratings in sorted(focused, key=lambda each: -each.max()):
        if ratings.max() < survey.ratings.max() - slack:
            return
        if (agreed := survey.agreed(ratings)) is not None:
            yield survey.redrawn(agreed[survey.sketch.of_vertex])
