"""Chameleon against DBSCAN and weighted k-means as the macro step, and against river.

Every method tries six settings on each stream. The report picks one by the early windows, and
scores it on the later ones.
"""

import warnings
from functools import partial
from typing import Any

import numpy as np

from chameleon.experiments import Experiment, grid
from chameleon.metrics import ari
from paper.experiments.sources import HELD_OUT
from paper.experiments.stream_methods import MACRO_STEPS, RIVER, SUMMARIES, TRIALS, our_model
from paper.experiments.stream_sources import KINDS, WINDOW, stream, stream_files
from streaming.evaluation import evaluate
from streaming.generators import generate_stream
from streaming.shards import summarise_shards

WARM_UP, TUNING = 2, 3  # windows; the other five are the test


def macro_steps(quick: bool) -> Experiment:
    methods = grid(summary=SUMMARIES, macro=MACRO_STEPS, count_given=(True, False))
    return Experiment(score_ours, _cells(methods, quick), inputs=() if quick else stream_files())


def score_ours(kind: str, stream: str, count_given: bool, **choices: Any) -> dict[str, float]:
    return _test_then_train(our_model(count_given=count_given, **choices), stream, count_given)


def river_peers(quick: bool) -> Experiment:
    methods = [{"method": name, "count_given": bool(count)} for name, (*_, count) in RIVER.items()]
    return Experiment(score_river, _cells(methods, quick), inputs=() if quick else stream_files())


def score_river(
    kind: str, stream: str, method: str, count_given: bool, trial: int
) -> dict[str, float]:
    make, trials, count_parameter = RIVER[method]
    return _test_then_train(make(**trials[trial]), stream, count_parameter or False)


def _cells(methods: list[dict[str, Any]], quick: bool) -> list[dict[str, Any]]:
    kinds = {"non-convex": ("generated/shapes",)} if quick else KINDS
    return [
        {"kind": kind, "stream": name, **method, "trial": trial}
        for kind, names in kinds.items()
        for name in names
        for method in methods
        for trial in ([TRIALS - 1] if quick else range(TRIALS))
    ]


def _test_then_train(model: Any, name: str, give_count: bool | str) -> dict[str, float]:
    with warnings.catch_warnings(action="ignore"):  # of young summaries and repeated centres
        table = evaluate(
            model,
            *stream(name),
            WINDOW,
            scores=("ari", "ami"),
            warm_up=WARM_UP,
            give_count=give_count,
        )
    tuning, test = table[WARM_UP : WARM_UP + TUNING], table[WARM_UP + TUNING :]
    figures = test[["ari", "ami", "n_clusters"]].mean()
    return {"tuning_ari": round(tuning["ari"].mean(), 4), **figures.round(4)}


def shards(quick: bool) -> Experiment:
    """Steady streams at each summary's defaults, and a drifting one that fades by the clock."""
    seeds, rows = (HELD_OUT[:1], 20_000) if quick else (HELD_OUT[:5], 200_000)
    sweep = partial(grid, seed=seeds, rows=rows, shards=(1, 8))
    cells = sweep(summary=SUMMARIES, scenario=("blobs", "shapes"), half_life=None)
    cells += sweep(summary=("DenStream", "ClusTree"), scenario="mixed", half_life=1000)
    return Experiment(score_shards, cells)


def score_shards(
    summary: str, scenario: str, half_life: int | None, seed: int, rows: int, shards: int
) -> dict[str, float]:
    """Rows are dealt out to the shards in turn, and the merged summary predicts the next ones."""
    speed, settings = (0.25, {"half_life": half_life}) if half_life else (0, {})
    points, labels = generate_stream(scenario, rows + WINDOW, speed=speed, seed=seed)
    times = np.arange(rows)
    dealt = [[(points[i:rows:shards], None, times[i::shards])] for i in range(shards)]
    merged = summarise_shards(SUMMARIES[summary][0](**settings), dealt, n_jobs=1)
    return {"ari": ari(labels[rows:], merged.predict(points[rows:]))}


EXPERIMENTS = (macro_steps, river_peers, shards)
