"""Examples for the merge score: the pairs that a given score meets on its own way up the tree."""

import numpy as np

from chameleon.fitted.network import Layers, Network
from chameleon.graph.statistics import Statistics, part_statistics
from chameleon.merging.agenda import Agenda, join, new_agenda
from chameleon.merging.features import NAMES, Describer, describe, new_describer, profile
from chameleon.merging.fitted import FittedScore
from chameleon.recipe import Recipe
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel
from chameleon.training.descent import Examples, Lessons
from chameleon.training.problems import Problem

SAMPLING_RATE, MOST_EXAMPLES = 8.0, 3000
# How different a pair with background on one side counts as being. Above zero, so that clusters
# form before background ties them together; below a half, so that it is no cluster of its own.
BACKGROUND_DIFFERENT = 0.2
N_FEATURES = len(NAMES)


def first_guess() -> Network:
    """A score that merges by conductance alone, to collect the first examples with."""
    first, limit = np.zeros((N_FEATURES + 1, 1)), np.full(N_FEATURES, 30)
    first[NAMES.index("cut_by_volume.small")] = -1
    return Network(NAMES, Layers(-limit, limit, first, np.eye(2, 1), np.array([1, -5])))


def merge_examples(problem: Problem, rng: np.random.Generator, recipe: Recipe) -> Lessons:
    graph, parts, vertices, truth = problem
    statistics, geometry = part_statistics(graph, parts), graph.known_geometry()
    order = FittedScore(recipe=recipe).merge_order(statistics, geometry)[0]
    members = np.zeros((len(statistics.clusters), truth.max() + 2))
    np.add.at(members, (parts[vertices], truth + 1), 1)
    agenda, examples = new_agenda(statistics), np.empty((MOST_EXAMPLES, N_FEATURES + 2), np.float32)
    agenda.costs[:] = 0
    describer = new_describer(statistics, geometry)
    count = _replay(agenda, statistics, describer, order, members, rng, examples)
    return [("merging", Examples(NAMES, examples[:count].copy()))]


@kernel
def _replay(
    agenda: Agenda,
    statistics: Statistics,
    describer: Describer,
    order: Ints,
    members: Floats,
    rng: np.random.Generator,
    examples: Floats,
) -> int:
    """Merge in the given order, and sample the pairs scored on the way, large ones most often."""
    for cluster in range(len(members)):
        profile(describer, statistics, cluster)
    totals, n_stale, count = members.sum(axis=0), len(statistics.ends), 0
    for step in range(len(order)):
        for position in range(n_stale + 1):
            chosen = position == n_stale
            border = order[step] if chosen else agenda.stale[position]
            a, b = members[statistics.ends[border, 0]], members[statistics.ends[border, 1]]
            emphasis = 3.0 if chosen else min(1.0, (4 if step else len(order)) / n_stale)
            wanted = SAMPLING_RATE * emphasis * (min(a.sum(), b.sum()) / totals.sum()) ** 0.8
            if count < len(examples) and rng.random() < wanted:
                describe(describer, statistics, border)
                for column in range(N_FEATURES):
                    examples[count, column] = describer.inputs[column]
                if _is_background(a, totals) or _is_background(b, totals):
                    examples[count, -2] = BACKGROUND_DIFFERENT
                else:
                    examples[count, -2] = _difference(a[1:], b[1:])
                examples[count, -1] = np.sqrt(max(wanted, 1.0))
                count += 1
        kept, dropped = statistics.ends[order[step], 0], statistics.ends[order[step], 1]
        for label in range(len(totals)):
            members[kept, label] += members[dropped, label]
        n_stale = join(agenda, statistics, order[step])
        profile(describer, statistics, kept)
    return count


@kernel
def _difference(a: Floats, b: Floats) -> float:
    """1 if two clusters share no true cluster, and 0 if they mostly hold the same ones."""
    cosine = (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())
    return min(max((0.7 - cosine) / 0.5, 0.0), 1.0)


@kernel
def _is_background(members: Floats, totals: Floats) -> bool:
    """Mostly noise, and without a large piece of any true cluster."""
    main = members[1:].argmax() + 1
    return members[1:].sum() < 0.3 * members.sum() and members[main] < 0.3 * totals[main]
