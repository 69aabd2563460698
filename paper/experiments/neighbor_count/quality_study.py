"""Fits the default k on generated problems, and compares it with every fixed k on others."""

import os
from time import process_time
from typing import Any

import numpy as np

from chameleon import Chameleon
from chameleon.arrays import Floats, Ints
from chameleon.datasets import generate, public_suite, sample_problem
from chameleon.graph.neighbor_count import choose_neighbors
from chameleon.graph.neighbor_count.quality import COUNTS, QualityModel, describe
from chameleon.graph.neighbor_count.refit import regress_quality, score_counts
from chameleon.graph.search import build_index
from paper.experiments.neighbor_count.parallel import measure_each

TRAINING, HELD_OUT = range(200_000, 201_000), range(1_000_000, 1_000_600)
LARGE_EVERY, LARGE_ROWS = 12, (10_000, 40_000)
SIZES = (100, 300, 1000, 3000, 10_000, 100_000, 1_000_000)


def run() -> tuple[QualityModel, dict[str, Any]]:
    features, scores = tabulate(measure_each(observe_generated, TRAINING))
    models = {
        "auto": regress_quality(features[:, :1], scores),
        "with_geometry": regress_quality(features, scores),
    }
    report = {
        "training_problems": len(TRAINING),
        "k_by_size": {n: models["auto"].best_count(np.log([n])) for n in SIZES},
        "held_out": compare(models, *tabulate(measure_each(observe_generated, HELD_OUT))),
        "seconds_at_10000_rows": seconds(models["auto"]),
    }
    if os.environ.get("CHAMELEON_DATA"):  # so that nothing is downloaded unasked
        report["public"] = compare(
            models, *tabulate(measure_each(observe, public_suite().values()))
        )
    return models["auto"], report


def observe_generated(seed: int) -> tuple[Floats, Floats]:
    large = int(np.exp(np.random.default_rng(seed).uniform(*np.log(LARGE_ROWS))))
    _, points, labels = sample_problem(seed, None if seed % LARGE_EVERY else large)
    return observe((points, [labels]))


def observe(problem: tuple[Floats, list[Ints]]) -> tuple[Floats, Floats]:
    points, references = problem
    features = describe(build_index(points), geometry=True)
    return features, score_counts(points, references, Chameleon(n_jobs=1), COUNTS)


def tabulate(rows: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    return np.array([row[0] for row in rows]), np.array([row[1] for row in rows])


def compare(models: dict[str, QualityModel], features: Floats, scores: Floats) -> dict[str, Any]:
    """Mean scores, and each model's lead over the fixed k that is best on these very problems."""
    best_fixed = scores[:, scores.mean(axis=0).argmax()]
    report = {"problems": len(scores), "fixed": dict(zip(COUNTS, scores.mean(axis=0), strict=True))}
    for name, model in models.items():
        chosen = [model.best_count(row[: len(model.lowest)]) for row in features]
        reached = scores[np.arange(len(scores)), np.searchsorted(COUNTS, chosen)]
        report[name] = {
            "score": reached.mean(),
            "mean_k": np.mean(chosen),
            "lead": (reached - best_fixed).mean(),
            "lead_standard_error": (reached - best_fixed).std(ddof=1) / np.sqrt(len(scores)),
        }
    return report


def seconds(model: QualityModel, repeats: int = 20) -> dict[str, float]:
    points = generate("shapes", 10_000)[0]
    index, estimator = build_index(points), Chameleon(n_neighbors=model, n_jobs=1).fit(points)
    report = {}
    for name, step in (
        ("choosing", lambda: choose_neighbors(model, index)),
        ("fitting", lambda: estimator.fit(points)),
    ):
        start = process_time()
        for _ in range(repeats):
            step()
        report[name] = (process_time() - start) / repeats
    return report
