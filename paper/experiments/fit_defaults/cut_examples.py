"""Examples for the two choices made after merging: mixture or tree, and noise or member."""

import numpy as np

from chameleon.cutting.count import clusters_at
from chameleon.cutting.height import likeliest_count
from chameleon.cutting.polished import mixture_alternative
from chameleon.fitted.network import Network
from chameleon.merging.fitted import FittedScore
from chameleon.metrics import ari
from chameleon.noise.fitted import noise_features
from paper.experiments.fit_defaults.problems import SIZE_WEIGHT, prepared_problem
from paper.experiments.fit_defaults.training import Examples, examples_of

NOISE_ROWS, CLEAN_ROWS = 400, 60  # sampled from a problem with noise, and from one without


def cut_examples(seed: int, network: Network) -> tuple[list[Examples], Examples]:
    graph, parts, vertices, truth = prepared_problem(seed)
    tree = FittedScore(SIZE_WEIGHT, network).merge(graph, parts)
    true_count, found_count = min(truth.max() + 1, parts.max() + 1), likeliest_count(tree)
    choices = []
    for count in sorted({true_count, found_count}):
        labels = clusters_at(tree, count)
        if other := mixture_alternative(graph, tree, count):
            gain = ari(truth, other.labels(graph)[vertices]) - ari(truth, labels[vertices])
            choices.append(examples_of(other.features, gain > 0, abs(gain) + 0.002))

    rows = slice(NOISE_ROWS if (truth < 0).any() else CLEAN_ROWS)
    features, sampled = noise_features(graph, clusters_at(tree, found_count)), vertices[rows]
    features = {name: each[sampled] if np.ndim(each) else each for name, each in features.items()}
    return choices, examples_of(features, truth[rows] < 0, 1)
