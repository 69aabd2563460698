"""The two models for k: quality against k, and the study of Shatovska and Kameneva (2015)."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from time import thread_time
from timeit import repeat
from typing import Any

import numpy as np
from scipy import stats

from chameleon import Chameleon
from chameleon.experiments import Experiment, grid, scoring
from chameleon.graph.builder import bridge_lengths
from chameleon.graph.neighbor_count.connecting import PROBE, ConnectingModel, component_predictors
from chameleon.graph.neighbor_count.connectivity import connect, smallest_connecting
from chameleon.graph.neighbor_count.quality import describe
from chameleon.graph.search import Index, build_index
from chameleon.metrics import best_ari
from chameleon.pipeline import resolve
from paper.defaults import CONNECTING_SEEDS, NOISE_LEVELS, study_points
from paper.experiments import sources

COUNTS = ("auto", 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50)
TEST_SEEDS = range(1_000_000, 1_000_072)
COUNT_UP_TO = 60  # its time is cubic in k, so it is stopped here, and the saving is understated


def k_sweep(quick: bool) -> Experiment:
    return Experiment(score_each_k, grid(problem=sources.problem_names(quick)))


def score_each_k(problem: str) -> Iterator[dict[str, Any]]:
    data = sources.problem(problem)
    log_size = describe(build_index(data.points), geometry=False)[0].round(3)
    for rule in COUNTS:
        model = Chameleon(n_neighbors=rule).fit(data.points)
        scores = {"given": scoring.with_count(model.cut, data)}
        scores["auto"] = best_ari(data.references, model.labels_)
        yield {"rule": rule, "k": model.n_neighbors_, **scores, "log_size": log_size}


def connecting(quick: bool) -> Experiment:
    """A seed is a base set, so its noisy copies stay on one side of the split."""
    levels: dict[str, Any] = {"noise": NOISE_LEVELS, "graph": ("union", "mutual")}
    cells = grid(role="training", seed=CONNECTING_SEEDS, **levels)
    cells += grid(role="test", seed=TEST_SEEDS, **levels)
    return Experiment(observe, cells[::211] if quick else cells)


def observe(role: str, seed: int, noise: float, graph: str) -> dict[str, Any]:
    """The smallest connecting k and each pair of predictors; on test sets, the race too."""
    points, mutual = study_points(seed, noise), graph == "mutual"
    index = build_index(points)
    tree = bridge_lengths(index, np.arange(index.n_vertices)).lengths
    kurtosis = stats.kurtosis(points[:, points.std(axis=0) > 0], fisher=False).mean()
    predictors = {
        "moments": np.log([index.n_vertices, kurtosis]),
        "tree": np.log(np.array([tree.max(), tree.mean()]) / np.median(tree)),
        "components": component_predictors(index, mutual),
    }
    row: dict[str, Any] = {"smallest": smallest_connecting(index, mutual, 2 * PROBE)}
    row |= {f"{name}_x{i + 1}": pair[i] for name, pair in predictors.items() for i in (0, 1)}
    return row | (_race(index, graph, row["smallest"]) if role == "test" else {})


def _race(index: Index, graph: str, smallest: int) -> dict[str, Any]:
    """Milliseconds for each way to a connected graph: predictors, search and building included."""
    model, mutual = ConnectingModel.shipped(), graph == "mutual"
    root, weights = math.ceil(math.sqrt(index.n_vertices)), np.ones(index.n_vertices)
    ways: dict[str, Callable[[], int]] = {
        "model": lambda: model.choose_neighbors(index, mutual),
        "sqrt": lambda: max(root, smallest_connecting(index, mutual, root)),
        "doubling": lambda: smallest_connecting(index, mutual, PROBE),
        "counting": lambda: _count_up(index, mutual) or smallest,
    }

    def build(way: Callable[[], int]) -> None:
        resolve("graph", graph).build(index, weights, way())

    row: dict[str, Any] = {"guess": model.predict(index, mutual), "root": root}
    for name, way in ways.items():
        times = repeat(partial(build, way), timer=thread_time, repeat=2, number=1)
        row[f"{name}_ms"] = round(1000 * min(times), 2)  # the first may load kernels
    return row


def _count_up(index: Index, mutual: bool) -> int | None:
    """The plain method: a new search at every k, until the graph is connected."""
    counts = range(1, min(index.n_vertices, COUNT_UP_TO + 1))
    return next((k for k in counts if connect(index.neighbors(k).indices, mutual).k), None)


EXPERIMENTS = (k_sweep, connecting)
