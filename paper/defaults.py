"""Rebuilds the shipped recipe, and one without each fold of the real sets: `make defaults`."""

import subprocess
from dataclasses import replace
from time import perf_counter

import numpy as np

from chameleon.datasets import FAMILIES, generate, load_real
from chameleon.graph.neighbor_count import connecting
from chameleon.recipe import SHIPPED, Constants
from chameleon.refit import fit_connecting_model
from chameleon.runtime.arrays import Floats
from chameleon.training import checked_sets, recipes_from
from chameleon.training.trainer import Trainer
from paper.experiments.real_sets import LEFT_OUT, dealt, real_names
from paper.summaries import summarised

CONNECTING_SEEDS, NOISE_LEVELS = range(200_000, 200_033), (0.0, 0.2, 0.4, 0.6)


def study_points(seed: int, noise: float) -> Floats:
    """A set for the published study of the connecting k."""
    family = list(FAMILIES)[seed % len(FAMILIES)]
    size = np.exp(np.random.default_rng(seed).uniform(np.log(200), np.log(1000)))
    return generate(family, int(size), noise=noise, seed=seed)[0]


def main() -> None:
    start, names = perf_counter(), real_names()
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    commit = subprocess.run(command, cwd=SHIPPED.parent, capture_output=True, text=True).stdout

    def say(line: str) -> None:
        print(f"{perf_counter() - start:5.0f} s  {line}", flush=True)

    sets = checked_sets({name: load_real(name) for name in names})
    trainer = Trainer(sets, summarise=summarised, say=say)
    recipes = recipes_from(trainer.local_recipe(Constants()), trainer, dealt(names))
    studied = (study_points(seed, noise) for seed in CONNECTING_SEEDS for noise in NOISE_LEVELS)
    fit_connecting_model(studied).save(connecting.SHIPPED)
    for recipe, path in zip(recipes, [SHIPPED, *LEFT_OUT], strict=True):
        path.parent.mkdir(exist_ok=True)
        replace(recipe, origin=recipe.origin | {"commit": commit.strip()}).save(path)
    say(f"wrote recipe {recipes[0].digest}, from {len(names)} real sets")


if __name__ == "__main__":
    main()
