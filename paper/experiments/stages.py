"""Every combination of the stages; and one bisection beside METIS's and networkx's."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from time import thread_time
from typing import Any

import networkx
import numpy as np

from chameleon import Chameleon, partitioning, refinement
from chameleon.cutting import MajorCut
from chameleon.datasets import generate
from chameleon.experiments import Experiment, grid
from chameleon.graph import UnionGraph
from chameleon.graph.search import build_index
from chameleon.graph.structure import Graph
from chameleon.metrics import ari, cluster_count
from chameleon.partitioning.metis import metis_input, metis_sides
from chameleon.runtime.arrays import Floats, Ints
from paper.experiments.sources import HELD_OUT
from paper.experiments.timing import fastest

LEVELS = {
    "graph": ("union", "mutual", "epsilon", "complete"),
    "distance": ("euclidean", "sqeuclidean", "manhattan", "minkowski"),
    "coarsening": ("grouping", "heavy_edge", "light_edge", "random"),
    "partitioning": ("coarsest", "growing", "geometric", "spectral", "random"),
    "refinement": ("greedy", "none", "kl", "boundary_kl", "fm", "boundary_fm"),
    "merging": ("fitted", "ri_rc", "threshold", "shatovska"),
}
FAMILIES = (
    *("rings", "moons", "spirals", "shapes", "touching_shapes", "nested_shapes"),
    *("uneven_sizes", "uneven_densities", "elongated_gaussians", "overlapping_gaussians"),
    *("linked_rings", "correlated_mixture"),
)
COMMON_CUT = MajorCut(passes=0)  # reads any merger's tree, and refines nothing
ROWS = 600  # the complete graph is quadratic
_rows = cache(partial(generate, n_samples=ROWS))


def stage_grid(quick: bool) -> Experiment:
    """The full factorial. Each combination meets one problem, dealt at random: its block."""
    cells, problems = grid(**LEVELS), grid(family=FAMILIES, seed=HELD_OUT[:4])
    dealt = np.random.default_rng(0).permutation(len(cells)) % len(problems)
    cells = [cell | problems[number] for cell, number in zip(cells, dealt, strict=True)]
    return Experiment(fit_combination, cells[::641] if quick else cells)


def fit_combination(family: str, seed: int, distance: str, **stages: Any) -> dict[str, Any]:
    points, truth = _rows(family, seed=seed)
    metric: dict[str, Any] = {"metric": distance}
    metric["metric_params"] = {"p": 3} if distance == "minkowski" else None
    _load_kernels()
    model, start = (
        Chameleon(cluster_count(truth), cutting=COMMON_CUT, **metric, **stages),
        thread_time(),
    )
    model.fit(points)
    taken, graph = thread_time() - start, model.graph_
    parts = np.empty(graph.n_vertices, np.int32)
    parts[model.vertices_] = model.parts_
    return {
        "ari": round(ari(truth, model.labels_), 3),
        "cut": round(2 * graph.cut_weight(parts) / float(graph.weights.sum()), 3),
        "parts": parts.max() + 1,
        "ms": round(1000 * taken, 1),
    }


@cache
def _load_kernels() -> None:
    """Use every level once, so that no cell's time includes loading it."""
    points = _rows("moons", seed=0)[0]
    for number in range(max(map(len, LEVELS.values()))):
        stages: Any = {name: levels[number % len(levels)] for name, levels in LEVELS.items()}
        distance = stages.pop("distance")
        settings = {"p": 3} if distance == "minkowski" else None
        Chameleon(2, metric=distance, metric_params=settings, **stages).fit(points)


SHAPES: dict[str, Callable[[int, np.random.Generator], Floats]] = {
    "square": lambda n, rng: rng.random((n, 2)),
    "blobs": lambda n, rng: (
        rng.uniform(0, 14, (12, 2))[np.arange(n) % 12] + rng.normal(size=(n, 2))
    ),
    "normal 3-D": lambda n, rng: rng.normal(size=(n, 3)),
}


def bisection(quick: bool) -> Experiment:
    sizes = 2000 if quick else (10_000, 100_000, 1_000_000)
    return Experiment(bisect_both, grid(vertices=sizes, shape=SHAPES, seeds=3), timed=True)


def bisect_both(vertices: int, shape: str, seeds: int) -> Iterator[dict[str, Any]]:
    """METIS's time leaves out turning the weights into integers."""
    graph = _graph(shape, vertices)
    for side in (0.25, 0.485):
        methods = {
            "Chameleon": partial(_our_sides, graph, side),
            "METIS": partial(metis_sides, metis_input(graph), smallest_side=side),
        }
        for name, split in methods.items():
            yield {"smallest_side": side, "method": name, **_cut_and_time(graph, split, seeds)}


def refiners(quick: bool) -> Experiment:
    methods = ("networkx", "kl", "boundary_kl", "fm", "boundary_fm")
    cells = grid(method=methods, vertices=500 if quick else 5000, seeds=5)
    return Experiment(refine_random_halves, cells, timed=True)


def refine_random_halves(method: str, vertices: int, seeds: int) -> dict[str, float]:
    graph = _graph("square", vertices)
    theirs = networkx.from_scipy_sparse_array(graph.to_scipy().astype(float))

    def split(seed: int) -> Ints:
        start = np.random.default_rng(seed).permutation(vertices) % 2
        if method != "networkx":
            return refinement.METHODS[method].refine(graph, start, vertices / 2)
        halves = [set(np.flatnonzero(start == side).tolist()) for side in (0, 1)]
        first, _ = networkx.community.kernighan_lin_bisection(theirs, halves)
        return np.isin(np.arange(vertices), list(first))

    return _cut_and_time(graph, split, seeds)


def _graph(shape: str, n: int) -> Graph:
    points = SHAPES[shape](n, np.random.default_rng(n))
    return UnionGraph().build(build_index(points), np.ones(n), 10)


def _our_sides(graph: Graph, smallest_side: float, seed: int) -> Ints:
    return partitioning.bisect(graph, np.random.default_rng(seed), smallest_side=smallest_side)


def _cut_and_time(graph: Graph, split: Callable[[int], Ints], seeds: int) -> dict[str, float]:
    cut = float(np.mean([graph.cut_weight(split(seed)) for seed in range(seeds)]))
    return {"cut": cut, "seconds": fastest(partial(split, 0), patience=0.3)}


EXPERIMENTS = (stage_grid, bisection, refiners)
