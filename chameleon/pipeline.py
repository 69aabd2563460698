"""The Chameleon algorithm, as a driver over replaceable stages."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from chameleon import coarsening, cutting, graph, merging, partitioning, refinement
from chameleon.graph.groups import compact
from chameleon.graph.search import Index
from chameleon.graph.structure import Graph
from chameleon.noise.fitted import find_noise
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.stopwatch import Stopwatch
from chameleon.stages import Coarsener, Cutter, GraphBuilder, Merger, Partitioner, Refiner, Tree

# Each stage's parameter: its named methods, and the method that an object must have.
STAGES: dict[str, tuple[dict[str, Any], str]] = {
    "graph": (graph.METHODS, "build"),
    "coarsening": (coarsening.METHODS, "coarsen"),
    "partitioning": (partitioning.METHODS, "partition"),
    "refinement": (refinement.METHODS, "refine"),
    "merging": (merging.METHODS, "merge"),
    "cutting": (cutting.METHODS, "cut"),
}
_PARTS_PER_CLUSTER = 3


@dataclass(frozen=True)
class Pipeline:
    """Builds a graph, grows a tree of merges over its parts, and cuts the tree."""

    graph: GraphBuilder
    coarsening: Coarsener
    partitioning: Partitioner
    refinement: Refiner
    merging: Merger
    cutting: Cutter
    stopwatch: Stopwatch = field(default_factory=Stopwatch)

    @classmethod
    def of(cls, **choices: Any) -> "Pipeline":
        """A timed pipeline, from a name or an object for each stage."""
        stopwatch = Stopwatch()
        stages = {name: stopwatch.timed(name, resolve(name, choices[name])) for name in STAGES}
        return cls(**stages, stopwatch=stopwatch)

    def build_graph(self, index: Index, vertex_weights: Floats, n_neighbors: int) -> Graph:
        graph = self.graph.build(index, vertex_weights, n_neighbors)
        if getattr(self.graph, "needs_check", True):
            graph.check()
        return graph

    def grow_tree(self, graph: Graph, n_clusters: int | None, seed: int) -> Tree:
        rng, fewest = np.random.default_rng(seed), fewest_parts(graph, n_clusters)
        parts = self.partitioning.partition(graph, fewest, self.coarsening, self.refinement, rng)
        return self.merging.merge(graph, _checked(parts, graph, n_clusters or 1, "partitioning"))

    def cut_tree(self, graph: Graph, tree: Tree, n_clusters: int | None, noise: bool) -> Ints:
        labels = _checked(self.cutting.cut(graph, tree, n_clusters), graph, 1, "cutting")
        if n_clusters and (count := labels.max() + 1) != n_clusters:
            raise ValueError(f"cutting made {count} clusters, not {n_clusters}")
        if noise:
            with self.stopwatch.stage("noise"):
                labels = np.where(find_noise(graph, labels, n_clusters is not None), -1, labels)
        return _heaviest_first(labels, graph.vertex_weights)


def fewest_parts(graph: Graph, n_clusters: int | None) -> int:
    """How many parts merging needs, to have a choice in making `n_clusters` of them."""
    return min(graph.n_vertices, _PARTS_PER_CLUSTER * max(n_clusters or 0, 3))


def resolve(stage: str, choice: Any) -> Any:
    """The object that a stage's parameter stands for."""
    methods, needed = STAGES[stage]
    if isinstance(choice, str) and choice in methods:
        return methods[choice]
    if isinstance(choice, type) or not callable(getattr(choice, needed, None)):
        names = ", ".join(map(repr, methods))
        raise ValueError(
            f"{stage} must be one of {names}, or an object with a {needed}() method; got {choice!r}"
        )
    return choice


def _checked(labels: Any, graph: Graph, fewest: int, stage: str) -> Ints:
    """Kernels do not check bounds, so what a user's stage returns is checked here."""
    labels, n = np.asarray(labels), graph.n_vertices
    if (
        labels.shape != (n,)
        or labels.dtype.kind not in "iu"
        or not 0 <= labels.min() <= labels.max() < n
    ):
        raise ValueError(
            f"{stage} must return an integer from 0 to {n - 1} for each of {n} vertices"
        )
    labels = compact(np.require(labels, np.int32, ["C", "W"]))
    if labels.max() + 1 < fewest:
        raise ValueError(f"{stage} made {labels.max() + 1} parts, too few for {fewest} clusters")
    return labels


def _heaviest_first(labels: Ints, vertex_weights: Floats) -> Ints:
    masses = np.bincount(labels + 1, vertex_weights)[1:]
    numbers = np.full(len(masses) + 1, -1)
    count = np.count_nonzero(masses)
    numbers[np.argsort(-masses, kind="stable")[:count]] = np.arange(count)
    return numbers[labels]
