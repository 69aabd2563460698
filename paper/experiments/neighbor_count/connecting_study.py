"""Repeats the study of Shatovska and Kameneva (2015) on generated sets."""

import math
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import numpy as np
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.stattools import durbin_watson

from chameleon.arrays import Floats
from chameleon.datasets import FAMILIES, generate
from chameleon.graph.knn import bridge_lengths
from chameleon.graph.neighbor_count.connecting import (
    PROBE,
    ConnectingModel,
    component_predictors,
    polynomial_terms,
)
from chameleon.graph.neighbor_count.connectivity import connect, smallest_connecting
from chameleon.graph.neighbor_count.refit import fit_connecting_model
from chameleon.graph.search import Index, build_index
from chameleon.pipeline import resolve
from paper.experiments.neighbor_count.parallel import measure_each

NOISE_LEVELS = (0.0, 0.2, 0.4, 0.6)
# A seed is a base set, so its noisy copies stay on one side of the split.
TRAINING = [(seed, noise) for seed in range(200_000, 200_033) for noise in NOISE_LEVELS]
TEST = [(seed, noise) for seed in range(1_000_000, 1_000_072) for noise in NOISE_LEVELS]
ROWS = (200, 1000)
COUNT_UP_TO = 60  # its time is cubic in k, so it is stopped here, and the saving is understated
FAR_ABOVE = 2  # times the smallest k; the paper gives no threshold
GRAPHS = {"union": False, "mutual": True}
PUBLISHED = {
    "union": {"standard_error": 11.30, "r_squared": 0.645, "durbin_watson": 1.24}
    | {"share_faster": 0.6245, "mean_gain": 1.61, "share_far_above": 0.0771},
    "mutual": {"standard_error": 42.88, "r_squared": 0.151, "durbin_watson": 1.26}
    | {"share_faster": 0.6923, "mean_gain": 1.69, "share_far_above": 0.0512},
}


def run() -> tuple[ConnectingModel, dict[str, Any]]:
    model = fit_connecting_model(map(points_of, TRAINING))
    report: dict[str, Any] = {"training_sets": len(TRAINING), "test_sets": len(TEST)}
    for name, mutual in GRAPHS.items():
        training, test = (measure_each(partial(observe, mutual), sets) for sets in (TRAINING, TEST))
        report[name] = {
            "published": PUBLISHED[name],
            "regressions": {
                predictors: regression(training, test, predictors, mutual)
                for predictors in ("size_and_moments", "spanning_tree", "components")
            },
            "building": savings(measure_each(partial(race, model, name), TEST)),
        }
    return model, report


def points_of(case: tuple[int, float]) -> Floats:
    seed, noise = case
    n_rows = int(np.exp(np.random.default_rng(seed).uniform(*np.log(ROWS))))
    return generate(list(FAMILIES)[seed % len(FAMILIES)], n_rows, noise=noise, seed=seed)[0]


def observe(mutual: bool, case: tuple[int, float]) -> dict[str, Any]:
    """The smallest connecting k, and each pair of predictors."""
    points = points_of(case)
    index = build_index(points)
    tree = bridge_lengths(index, np.arange(index.n_vertices)).lengths
    kurtosis = stats.kurtosis(points[:, points.std(axis=0) > 0], fisher=False).mean()
    return {
        "smallest": smallest_connecting(index, mutual, 2 * PROBE),
        "size_and_moments": np.log([index.n_vertices, kurtosis]),
        "spanning_tree": np.log(np.array([tree.max(), tree.mean()]) / np.median(tree)),
        "components": component_predictors(index, mutual),
    }


def regression(training: list[Any], test: list[Any], predictors: str, mutual: bool) -> Any:
    def table(sets: list[Any]) -> tuple[Floats, Floats]:
        terms = polynomial_terms(np.array([row[predictors] for row in sets]), mutual)
        return np.array([row["smallest"] for row in sets]), terms

    fit, (smallest, terms) = OLS(*table(training)).fit(), table(test)
    return {
        "standard_error": math.sqrt(fit.scale),
        "r_squared": fit.rsquared,
        "durbin_watson": durbin_watson(fit.resid),
        "test_r_squared": 1 - np.mean((smallest - fit.predict(terms)) ** 2) / smallest.var(),
    }


def count_up(index: Index, mutual: bool) -> int | None:
    """The plain method: a new search at every k, until the graph is connected."""
    counts = range(1, min(index.n_vertices, COUNT_UP_TO + 1))
    return next((k for k in counts if connect(index.neighbors(k).indices, mutual).k), None)


def race(model: ConnectingModel, kind: str, case: tuple[int, float]) -> dict[str, Any]:
    """Time each way to a connected graph: predictors, search for k and building included."""
    index, mutual = build_index(points_of(case)), GRAPHS[kind]
    root, guess = math.ceil(math.sqrt(index.n_vertices)), model.predict(index, mutual)
    smallest, weights = model.choose_neighbors(index, mutual), np.ones(index.n_vertices)
    ways: dict[str, Callable[[], int]] = {
        "model": lambda: model.choose_neighbors(index, mutual),
        "from_sqrt": lambda: max(root, smallest_connecting(index, mutual, root)),
        "doubling": lambda: smallest_connecting(index, mutual, PROBE),
        "counting_up": lambda: count_up(index, mutual) or smallest,
    }
    builder = resolve("graph", kind)
    builder.build(index, weights, PROBE)  # loads the kernels before any is timed
    row: dict[str, Any] = {"smallest": smallest, "guess": guess, "sqrt": root}
    for name, way in ways.items():
        start = process_time()
        builder.build(index, weights, way())
        row[name] = process_time() - start
    return row


def savings(rows: list[dict[str, Any]]) -> dict[str, Any]:
    column = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    report: dict[str, Any] = {
        "share_far_above": np.mean(column["guess"] > FAR_ABOVE * column["smallest"]),
        "share_far_above_of_sqrt": np.mean(column["sqrt"] > FAR_ABOVE * column["smallest"]),
    }
    for rival in ("from_sqrt", "doubling", "counting_up"):
        gains = column[rival] / column["model"] - 1
        report[rival] = {
            "share_faster": np.mean(gains > 0),
            "mean_gain": gains[gains > 0].mean() if gains.max() > 0 else 0.0,
            "total_time_ratio": column[rival].sum() / column["model"].sum(),
        }
    return report
