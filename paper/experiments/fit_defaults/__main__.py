"""usage: python -m paper.experiments.fit_defaults [merging] [cut] [connecting] [quality]

Rewrites the files in chameleon/fitted. Seeds from 1,000,000 up are never trained on.
"""

import sys
from collections.abc import Callable, Sequence
from itertools import product, starmap
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

import chameleon
from chameleon.fitted.network import Network
from chameleon.refit import fit_connecting_model, fit_quality_model
from chameleon.runtime.threads import thread_limit
from paper.experiments.fit_defaults import neighbors
from paper.experiments.fit_defaults.cut_examples import cut_examples
from paper.experiments.fit_defaults.merge_examples import first_guess, merge_examples
from paper.experiments.fit_defaults.training import train

FOLDER = Path(chameleon.__file__).parent / "fitted"
# Each round adds the pairs that the last round's score meets, and so its own mistakes.
MERGE_ROUNDS = ((range(0, 400), 12), (range(400, 2400), 10), (range(2400, 11_000), 22))
CUT_SEEDS = range(100_000, 109_000)


def collect(examples: Callable[[int, Network], Any], seeds: range, network: Network) -> list[Any]:
    def single_threaded(seed: int) -> Any:
        with thread_limit(1):
            return examples(seed, network)

    return Parallel()(delayed(single_threaded)(seed) for seed in seeds)


def fit_merging(folder: Path = FOLDER, rounds: Sequence[tuple[range, int]] = MERGE_ROUNDS) -> None:
    network, examples = first_guess(), []
    for seeds, epochs in rounds:
        examples += collect(merge_examples, seeds, network)
        network = train(examples, epochs)
    network.save(folder / "merging.npz")


def fit_cut(folder: Path = FOLDER, seeds: range = CUT_SEEDS) -> None:
    found = collect(cut_examples, seeds, Network.load(folder / "merging.npz"))
    choices = [choice for problem, _ in found for choice in problem]
    train(choices, epochs=80, decay=0.3, batch=128, jitter=0.3).save(folder / "mixture.npz")
    train([noise for _, noise in found], epochs=10).save(folder / "noise.npz")


def fit_connecting() -> None:
    sets = product(neighbors.CONNECTING_SEEDS, neighbors.NOISE_LEVELS)
    model = fit_connecting_model(starmap(neighbors.study_points, sets))
    model.save(model.shipped_path())


def fit_quality() -> None:
    model = fit_quality_model(map(neighbors.quality_problem, neighbors.QUALITY_SEEDS))
    model.save(model.shipped_path())


if __name__ == "__main__":
    steps: dict[str, Callable[[], None]] = {"merging": fit_merging, "cut": fit_cut}
    steps |= {"connecting": fit_connecting, "quality": fit_quality}
    with threadpool_limits(1), parallel_config(n_jobs=-1):
        for name in sys.argv[1:] or steps:
            steps[name]()
