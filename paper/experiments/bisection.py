"""Measures bisection against METIS, KL against networkx, and the time to make small parts.

Run as `python -m paper.experiments.bisection`. Times are processor time on one thread.
"""

import argparse
from collections.abc import Callable
from functools import partial
from time import process_time

import numpy as np

from chameleon import coarsening, partitioning, refinement
from chameleon.arrays import Floats, Ints
from chameleon.graph.knn import UnionGraph
from chameleon.graph.search import build_index
from chameleon.graph.structure import Graph
from chameleon.partitioning.metis import metis_input, metis_sides
from chameleon.threads import thread_limit


def blobs(n: int, rng: np.random.Generator) -> Floats:
    """Twelve overlapping clusters in the plane."""
    return rng.uniform(0, 14, (12, 2))[rng.integers(12, size=n)] + rng.normal(size=(n, 2))


SHAPES: dict[str, Callable[[int, np.random.Generator], Floats]] = {
    "square": lambda n, rng: rng.random((n, 2)),
    "blobs": blobs,
    "normal 3-D": lambda n, rng: rng.normal(size=(n, 3)),
}


def knn_graph(shape: str, n: int, k: int = 10) -> Graph:
    points = SHAPES[shape](n, np.random.default_rng(n))
    return UnionGraph().build(build_index(points), np.ones(n), k)


def measure(graph: Graph, split: Callable[[int], Ints], seeds: int) -> Floats:
    """The mean cut and the mean seconds."""
    results = []
    for seed in range(seeds):
        start = process_time()
        parts = split(seed)
        seconds = process_time() - start
        results.append((graph.cut_weight(parts), seconds))
    return np.mean(results, axis=0)


def our_sides(graph: Graph, seed: int, smallest_side: float) -> Ints:
    return partitioning.bisect(graph, np.random.default_rng(seed), smallest_side=smallest_side)


def against_metis(sizes: list[int], seeds: int) -> None:
    print("vertices, shape, smallest side, cut / METIS's, seconds, METIS's seconds")
    for n in sizes:
        for shape in SHAPES:
            graph = knn_graph(shape, n)
            for side in (0.25, 0.485):
                ours = measure(graph, partial(our_sides, graph, smallest_side=side), seeds)
                peer = partial(metis_sides, metis_input(graph), smallest_side=side)
                theirs = measure(graph, peer, seeds)
                ratio = ours[0] / theirs[0]
                print(f"{n}, {shape}, {side}, {ratio:.3f}, {ours[1]:.4f}, {theirs[1]:.4f}")


def against_networkx(seeds: int, n: int = 5000) -> None:
    import networkx

    graph = knn_graph("square", n)
    peer = networkx.from_scipy_sparse_array(graph.to_scipy().astype(float))
    starts = [np.random.default_rng(seed).permutation(n) % 2 for seed in range(seeds)]
    halves = [[set(np.flatnonzero(start == s).tolist()) for s in (0, 1)] for start in starts]

    def theirs(seed: int) -> Ints:
        first, _ = networkx.community.kernighan_lin_bisection(peer, halves[seed])
        return np.isin(np.arange(n), list(first))

    def ours(name: str, seed: int) -> Ints:
        return refinement.METHODS[name].refine(graph, starts[seed], n / 2)

    print("from random halves: method, cut, seconds")
    for name in ("networkx", "kl", "boundary_kl", "fm", "boundary_fm"):
        cut, seconds = measure(graph, theirs if name == "networkx" else partial(ours, name), seeds)
        print(f"{name}, {cut:.1f}, {seconds:.4f}")


def small_parts(seeds: int, n: int = 8000) -> None:
    def split(graph: Graph, max_part: float, refiner: str, seed: int) -> Ints:
        stages = coarsening.METHODS["heavy_edge"], refinement.METHODS[refiner]
        method = partitioning.RecursiveBisection(max_part=max_part)
        return method.partition(graph, 1, *stages, np.random.default_rng(seed))

    print("k, max_part, refiner, parts, seconds")
    for k, max_part in ((10, 0.025), (20, 0.0125)):
        graph = knn_graph("blobs", n, k)
        for refiner in ("boundary_fm", "fm"):
            method = partial(split, graph, max_part, refiner)
            n_parts, seconds = method(0).max() + 1, measure(graph, method, seeds)[1]
            print(f"{k}, {max_part}, {refiner}, {n_parts}, {seconds:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    with thread_limit(1):
        our_sides(knn_graph("square", 1000), 0, 0.5)  # compiles the kernels
        against_metis(options.sizes, options.seeds)
        against_networkx(options.seeds)
        small_parts(options.seeds)


if __name__ == "__main__":
    main()
