"""The problems that the two models for k are fitted on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from chameleon import Chameleon
from chameleon.datasets import FAMILIES, generate
from chameleon.graph.neighbor_count.quality import COUNTS, QualityModel, describe
from chameleon.graph.search import build_index
from chameleon.refit import regress_quality, score_counts
from chameleon.runtime.arrays import Floats
from paper.experiments.fit_defaults.problems import Job, labelled_rows
from paper.experiments.real_sets import fold_of, stages_without

CONNECTING_SEEDS, NOISE_LEVELS = range(200_000, 200_033), (0.0, 0.2, 0.4, 0.6)
_MOST_ROWS = 40_000
_SPREAD = 2  # the feature


def study_points(seed: int, noise: float) -> Floats:
    family = list(FAMILIES)[seed % len(FAMILIES)]
    size = np.exp(np.random.default_rng(seed).uniform(np.log(200), np.log(1000)))
    return generate(family, int(size), noise=noise, seed=seed)[0]


def fit_quality(jobs: Sequence[Job], shipped: Path, left_out: Sequence[Path]) -> None:
    features, scores = map(np.array, zip(*Parallel()(map(delayed(observe), jobs)), strict=True))
    features[:, _SPREAD] = 0  # with it, the model tells the sources apart and gains nothing else
    folds = np.array([fold_of(job.source) if job.is_real else np.nan for job in jobs])
    for fold, folder in enumerate([shipped, *left_out], -1):
        model = regress_quality(features[folds != fold], scores[folds != fold])
        model.save(folder / QualityModel.shipped_path().name)


def observe(job: Job) -> tuple[Floats, Floats]:
    """A problem's features, and its score at each k."""
    points, truth = labelled_rows(job, _MOST_ROWS)
    estimator = Chameleon(n_jobs=1, **stages_without(job.source) if job.is_real else {})
    return describe(build_index(points), True), score_counts(points, [truth], estimator, COUNTS)
