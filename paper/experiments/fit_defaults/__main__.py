"""usage: python -m paper.experiments.fit_defaults [networks] [connecting] [quality]

Rewrites the files in chameleon/fitted and paper/left_out. It needs the real sets.
Seeds from 1,000,000 up are never trained on.
"""

import sys
from collections import Counter
from itertools import product, starmap
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from joblib import parallel_config
from threadpoolctl import threadpool_limits

import chameleon
from chameleon.refit import fit_connecting_model
from paper.experiments.fit_defaults import neighbors
from paper.experiments.fit_defaults.networks import Trainer
from paper.experiments.fit_defaults.problems import LIFELIKE, SHAPES, SKEWED, WIDE, Job
from paper.experiments.real_sets import LEFT_OUT, real_names

SHIPPED = Path(chameleon.__file__).parent / "fitted"
GENERATED = {SHAPES: 8500, WIDE: 1800, LIFELIKE: 2400, SKEWED: 1000}


def jobs(generated: dict[str, int], each_real: int, first_seed: int = 0) -> list[Job]:
    """So many problems from each source, shuffled."""
    sources = [*Counter(generated).elements(), *real_names() * each_real]
    order = np.random.default_rng(0).permutation(len(sources))
    return [Job(sources[number], first_seed + int(number)) for number in order]


def fit_networks() -> None:
    with TemporaryDirectory() as cache:
        trainer = Trainer(jobs(GENERATED, 100), SHIPPED, LEFT_OUT, Path(cache))
        trainer.fit_merging()
        trainer.fit_boundaries()
        trainer.fit_polish()


def fit_connecting() -> None:
    sets = product(neighbors.CONNECTING_SEEDS, neighbors.NOISE_LEVELS)
    model = fit_connecting_model(starmap(neighbors.study_points, sets))
    model.save(model.shipped_path())


def fit_quality() -> None:
    neighbors.fit_quality(
        jobs({SHAPES: 900, WIDE: 300, LIFELIKE: 300}, 30, first_seed=200_000), SHIPPED, LEFT_OUT
    )


if __name__ == "__main__":
    steps = {"networks": fit_networks, "connecting": fit_connecting, "quality": fit_quality}
    with threadpool_limits(1), parallel_config(n_jobs=-1):
        for name in sys.argv[1:] or steps:
            steps[name]()
