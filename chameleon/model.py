"""The clusterer itself. It leaves out scikit-learn, whose import would slow the command's start."""

from collections.abc import Callable
from contextlib import nullcontext
from numbers import Integral
from typing import Any, Self

import numpy as np

from chameleon.graph.exchange import from_networkx, from_scipy, is_networkx
from chameleon.graph.neighbor_count import NeighborModel, check_neighbors, choose_neighbors
from chameleon.graph.structure import Graph
from chameleon.graph.vertices import Vertices, checked_weights, of_nodes, of_rows
from chameleon.pipeline import STAGES, Pipeline, fewest_parts
from chameleon.presets import PRESETS, STAND_INS
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.parameters import check_choice, check_count
from chameleon.runtime.stopwatch import progress_bar
from chameleon.runtime.threads import thread_limit
from chameleon.stages import Coarsener, Cutter, GraphBuilder, Merger, Partitioner, Refiner

_NOISE_REACH = 2.0  # in local radii; a new row farther than this from every fitted one is noise


class Model:
    """`Chameleon`, which documents it, for input that is already an array, CSR or a graph."""

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_neighbors: int | str | NeighborModel = "auto",
        metric: str | Callable[[Any, Any], float] = "euclidean",
        metric_params: dict[str, Any] | None = None,
        noise: bool = False,
        graph: str | GraphBuilder = "union",
        coarsening: str | Coarsener = "grouping",
        partitioning: str | Partitioner = "coarsest",
        refinement: str | Refiner = "greedy",
        merging: str | Merger = "fitted",
        cutting: str | Cutter = "polished",
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.metric_params = metric_params
        self.noise = noise
        self.graph = graph
        self.coarsening = coarsening
        self.partitioning = partitioning
        self.refinement = refinement
        self.merging = merging
        self.cutting = cutting
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @classmethod
    def preset(cls, name: str, **overrides: Any) -> Self:
        """A published variant: "karypis1999", "shatovska2015" or "chameleon2".

        `overrides` are parameters of the estimator, and win over the preset's.
        """
        check_choice("preset", name, PRESETS)
        return cls(**(PRESETS[name] | overrides))

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:
        self._check_parameters()
        metric = "adjacency" if is_networkx(X) else self.metric
        pipeline, seed = self._pipeline(metric), self._draw_seed()
        n_rows = len(X) if is_networkx(X) else X.shape[0]
        weights = None if sample_weight is None else checked_weights(sample_weight, n_rows)
        progress = progress_bar(pipeline.stopwatch) if self.verbose else nullcontext()
        with thread_limit(self.n_jobs), progress:
            with pipeline.stopwatch.stage("graph"):
                vertices, graph, n_neighbors = self._graph_of(X, weights, metric, pipeline)
            count = vertices.cluster_count(self.n_clusters)
            tree = pipeline.grow_tree(graph, count, seed)
            labels = pipeline.cut_tree(graph, tree, count, self.noise)

        # Last, so that a failed fit changes nothing.
        self._vertices, self._tree, self._seed, self._metric = vertices, tree, seed, metric
        self._vertex_labels, self._has_noise = labels, self.noise
        self.graph_, self.vertices_, self.n_neighbors_ = graph, vertices.of_row, n_neighbors
        self.parts_, self.linkage_ = tree.parts[vertices.of_row], tree.linkage
        self.labels_, self.n_clusters_ = labels[vertices.of_row], int(labels.max()) + 1
        self.timings_ = pipeline.stopwatch.seconds
        return self

    def cut(self, n_clusters: int | None) -> Ints:
        check_count("n_clusters", n_clusters, None)
        count = self._vertices.cluster_count(n_clusters)
        pipeline, tree = self._pipeline(self._metric), self._tree
        with thread_limit(self.n_jobs):
            if len(tree.linkage) + 1 < fewest_parts(self.graph_, count):
                tree = pipeline.grow_tree(self.graph_, count, self._seed)
            return pipeline.cut_tree(self.graph_, tree, count, self.noise)[self.vertices_]

    def predict(self, X: Any) -> Ints:
        with thread_limit(self.n_jobs):
            vertices, lengths = self._vertices.nearest(X)
        labels = self._vertex_labels[vertices]
        if self._has_noise and (geometry := self.graph_.geometry):
            labels[lengths > _NOISE_REACH * geometry.radii[vertices]] = -1
        return labels

    def _graph_of(
        self, X: Any, weights: Floats | None, metric: Any, pipeline: Pipeline
    ) -> tuple[Vertices, Graph, int]:
        if metric == "adjacency":
            graph = (from_networkx if is_networkx(X) else from_scipy)(X, weights)
            return of_nodes(graph.n_vertices), graph, 0
        vertices = of_rows(X, weights, metric, self.metric_params)
        masses = np.bincount(vertices.of_row, weights).astype(np.float64)
        index: Any = vertices.index
        k = choose_neighbors(self._choice("n_neighbors", metric), index, pipeline.graph)
        return vertices, pipeline.build_graph(index, masses / masses.mean(), k), k

    def _pipeline(self, metric: Any) -> Pipeline:
        return Pipeline.of(**{stage: self._choice(stage, metric) for stage in STAGES})

    def _choice(self, parameter: str, metric: Any) -> Any:
        choice = getattr(self, parameter)
        is_named = isinstance(choice, str) and isinstance(metric, str)
        return STAND_INS.get(metric, {}).get(choice, choice) if is_named else choice

    def _draw_seed(self) -> int:
        state: Any = self.random_state
        if isinstance(state, Integral):
            return int(state)
        if not isinstance(state, np.random.RandomState | None):
            raise ValueError(f"random_state must be an integer, RandomState or None; got {state!r}")
        return int((state or np.random).randint(2**31))

    def _check_parameters(self) -> None:
        check_count("n_clusters", self.n_clusters, None)
        check_neighbors(self.n_neighbors)
        if not isinstance(self.noise, bool | np.bool_):
            raise ValueError(f"noise must be True or False; got {self.noise!r}")
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise ValueError(f"n_jobs must be None or an integer other than 0; got {self.n_jobs!r}")
