"""Streams of real data: the default's clusters, and its outlier scores beside river's."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np
from river.anomaly import HalfSpaceTrees
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import minmax_scale, scale

from chameleon import Chameleon
from chameleon.experiments import Experiment, grid
from chameleon.metrics import cluster_count
from chameleon.runtime.arrays import Floats, Mask
from paper.experiments import real_sets
from paper.experiments.real_sets import GENERATED, real_set, with_a_rare_class
from paper.experiments.stream_sources import kdd_table, stream_files
from streaming import DenStream
from streaming.evaluation import evaluate

KDD, WINDOW, WARM_UP = "KDD Cup", 500, 3
_RARE_ATTACK = 1000  # rows; the floods and scans are commoner, and are left out


def real_streams(quick: bool) -> Experiment:
    names = [GENERATED] if quick else _names(least_rows=2500)
    return Experiment(cluster_stream, grid(problem=names), inputs=real_sets.LEFT_OUT)


def cluster_stream(problem: str) -> Iterator[dict[str, Any]]:
    points, truth, _ = real_set(problem)
    count, unseen = cluster_count(truth), real_sets.recipe_without(problem)
    models = {
        ("DenStream, left out", "given"): DenStream(Chameleon(count, recipe=unseen)),
        ("DenStream, left out", "auto"): DenStream(Chameleon(recipe=unseen)),
        ("DenStream, as shipped", "given"): DenStream(Chameleon(count)),
        ("DenStream, as shipped", "auto"): DenStream(),
        ("Mini-batch k-means", "given"): MiniBatchKMeans(count, n_init=3, random_state=0),
    }
    for (method, mode), model in models.items():
        scores = evaluate(model, points, truth, WINDOW, scores="ari", warm_up=WARM_UP)
        yield {"method": method, "mode": mode, "ari": scores["ari"].mean()}


def stream_outliers(quick: bool) -> Experiment:
    names = [GENERATED] if quick else [KDD, *_names(least_rows=2000)]
    inputs = [] if quick else stream_files()
    return Experiment(score_outliers, grid(problem=names), inputs, timed=True)


def score_outliers(problem: str) -> Iterator[dict[str, Any]]:
    """Each row is scored before it is learned. The trees need columns from 0 to 1."""
    points, is_rare = _attacks() if problem == KDD else with_a_rare_class(problem, seed=0)
    DenStream().partial_fit(points[:9]).outlier_scores(points[:9])  # loads the kernels
    ours, trees = DenStream(), HalfSpaceTrees(seed=0)
    batches = np.split(points, range(WINDOW, len(points), WINDOW))
    rows = [dict(enumerate(row)) for row in minmax_scale(points).tolist()]
    contenders: Any = (
        ("DenStream", ours.outlier_scores, ours.partial_fit, batches),
        ("HalfSpaceTrees", trees.score_one, trees.learn_one, rows),
    )
    for method, score, learn, pieces in contenders:
        scores, scoring, start = [], 0.0, perf_counter()
        for piece in pieces:
            before = perf_counter()
            scores.append(score(piece))
            scoring += perf_counter() - before
            learn(piece)
        seconds = {"scoring": scoring, "in_all": perf_counter() - start}
        auc = roc_auc_score(is_rare[WINDOW:], np.hstack(scores)[WINDOW:])
        yield {"method": method, "rows": len(points), "auc": auc, **seconds}


def _names(least_rows: int) -> list[str]:
    return [name for name in real_sets.real_names() if len(real_set(name).labels) >= least_rows]


def _attacks() -> tuple[Floats, Mask]:
    table = kdd_table()
    kinds = table.pop(table.columns[-1])
    is_rare = (kinds.map(kinds.value_counts()) < _RARE_ATTACK).to_numpy()
    kept = is_rare | (kinds == "normal.")
    return scale(table[kept].select_dtypes("number").to_numpy(float)), is_rare[kept]


EXPERIMENTS = (real_streams, stream_outliers)
