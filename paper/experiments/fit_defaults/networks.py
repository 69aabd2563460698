"""Trains the networks in turn: those that ship, and others without each fold of the real sets.

The cut's networks learn from trees whose merge score never saw the problem's real set, as it
will not have seen a user's.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from chameleon.fitted.network import Network
from chameleon.runtime.threads import thread_limit
from paper.experiments.fit_defaults.cut_examples import boundary_examples, polish_examples
from paper.experiments.fit_defaults.merge_examples import first_guess, merge_examples
from paper.experiments.fit_defaults.problems import BLENDED, SHAPES, SKEWED, Job, prepared_problem
from paper.experiments.fit_defaults.training import Examples, train
from paper.experiments.real_sets import fold_of

# Each round adds the pairs that the last round's score meets, and so its own mistakes.
MERGE_ROUNDS = (0.03, 0.2)  # shares of the problems, before the last round takes the rest
SETTINGS: dict[str, dict[str, Any]] = {
    "merging": {"epochs": 12, "decay": 0.04},
    "boundaries": {"epochs": 10, "decay": 0.2, "batch": 512, "jitter": 0.15},
    "mixture": {"epochs": 60, "decay": 0.3, "batch": 128, "jitter": 0.3},
    "noise": {"epochs": 8},
}
# Shapes need the most precision. At full weight, a real set teaches the cut its own resolution.
WEIGHTS: dict[str, dict[str, float]] = {
    "merging": {SHAPES: 3.0, SKEWED: 3.0},
    "boundaries": {SHAPES: 2.0, SKEWED: 3.0, "real": 0.4},
    "mixture": {},
}
_JOBS_PER_BLENDED = 8
Lessons = list[tuple[Job, Examples]]


@dataclass(frozen=True)
class Trainer:
    jobs: Sequence[Job]
    shipped: Path
    left_out: Sequence[Path]  # a folder for each fold
    cache: Path  # for the prepared problems

    def fit_merging(self) -> None:
        network, done = first_guess(), 0
        lessons: Lessons = []
        for share in (*MERGE_ROUNDS, 1):
            jobs = self.jobs[done : (done := int(np.ceil(share * len(self.jobs))))]
            found = self._collect(merge_examples, jobs, {job: [network] for job in jobs}.get)
            lessons += zip(jobs, found, strict=True)
            if share < 1:
                network = train([examples for _, examples in lessons], **SETTINGS["merging"])
        self._fit("merging", lessons)

    def fit_boundaries(self) -> None:
        found = self._collect(boundary_examples, self.jobs, self._unseen("merging"))
        self._fit("boundaries", _lessons(self.jobs, found))

    def fit_polish(self) -> None:
        # No graph can show blended classes, so only the judge of mixtures learns from them.
        jobs = [*self.jobs, *(Job(BLENDED, job.seed) for job in self.jobs[::_JOBS_PER_BLENDED])]
        found = self._collect(polish_examples, jobs, self._unseen("merging", "boundaries"))
        mixtures, noise = zip(*found, strict=True)
        self._fit("mixture", _lessons(jobs, mixtures))
        generated = [
            each for job, each in _lessons(self.jobs, noise[: len(self.jobs)]) if not job.is_real
        ]
        train(generated, **SETTINGS["noise"]).save(self.shipped / "noise.npz")

    def _fit(self, name: str, lessons: Lessons) -> None:
        for job, examples in lessons:
            examples.rows[:, -1] *= WEIGHTS[name].get("real" if job.is_real else job.source, 1)

        def fit(fold: int, folder: Path) -> None:
            folder.mkdir(parents=True, exist_ok=True)
            kept = [each for job, each in lessons if not job.is_real or fold_of(job.source) != fold]
            train(kept, **SETTINGS[name]).save(folder / f"{name}.npz")

        folders = enumerate([self.shipped, *self.left_out], -1)
        joblib.Parallel()(joblib.delayed(fit)(*each) for each in folders)

    def _unseen(self, *names: str) -> Callable[[Job], list[Network]]:
        folders = [*self.left_out, self.shipped]
        networks = [[Network.load(each / f"{name}.npz") for name in names] for each in folders]
        return lambda job: networks[fold_of(job.source) if job.is_real else -1]

    def _collect(
        self, examples: Callable[..., Any], jobs: Sequence[Job], networks: Callable[[Job], Any]
    ) -> list[Any]:
        task = joblib.delayed(_examples)
        return joblib.Parallel()(task(examples, job, networks(job), self.cache) for job in jobs)


def _examples(examples: Callable[..., Any], job: Job, networks: list[Network], cache: Path) -> Any:
    path = cache / f"{job.source}-{job.seed}"
    with thread_limit(1):
        if not path.exists():
            joblib.dump(prepared_problem(job), path)
        return examples(joblib.load(path), np.random.default_rng(job.seed), *networks)


def _lessons(jobs: Sequence[Job], found: Sequence[list[Examples]]) -> Lessons:
    return [(job, each) for job, sets in zip(jobs, found, strict=True) for each in sets]
