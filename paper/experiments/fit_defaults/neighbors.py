"""The generated sets that the two models for k are fitted on."""

import numpy as np

from chameleon.datasets import FAMILIES, generate, sample_problem
from chameleon.runtime.arrays import Floats, Ints

CONNECTING_SEEDS, NOISE_LEVELS = range(200_000, 200_033), (0.0, 0.2, 0.4, 0.6)
QUALITY_SEEDS = range(200_000, 201_000)
_LARGE_EVERY = 12


def study_points(seed: int, noise: float) -> Floats:
    family = list(FAMILIES)[seed % len(FAMILIES)]
    return generate(family, _size(seed, 200, 1000), noise=noise, seed=seed)[0]


def quality_problem(seed: int) -> tuple[Floats, Ints]:
    return sample_problem(seed, None if seed % _LARGE_EVERY else _size(seed, 10_000, 40_000))[1:]


def _size(seed: int, fewest: int, most: int) -> int:
    return int(np.exp(np.random.default_rng(seed).uniform(np.log(fewest), np.log(most))))
