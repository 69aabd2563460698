"""The clusterer itself. It leaves out scikit-learn, whose import would slow the command's start."""

from collections.abc import Callable
from contextlib import nullcontext
from numbers import Integral
from typing import Any, Self

import numpy as np

from chameleon.answers import Answers
from chameleon.graph.blank_rows import blank_among_new, blank_rows, with_stand_ins
from chameleon.graph.exchange import from_networkx, from_scipy, is_networkx
from chameleon.graph.near_copies import pooled_weights
from chameleon.graph.neighbor_count import NeighborModel, check_neighbors, choose_neighbors
from chameleon.graph.search import can_probe, check_can_probe
from chameleon.graph.structure import Graph
from chameleon.graph.vertices import Rows, Vertices, checked_weights, row_count
from chameleon.merging.linkage import without_ties
from chameleon.noise import NoNoise
from chameleon.pipeline import Pipeline, fewest_parts, resolve
from chameleon.presets import PRESETS, preset_parameters
from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.runtime.memory import keep_freed_memory
from chameleon.runtime.parameters import check_count
from chameleon.runtime.stopwatch import Stopwatch, progress_bar
from chameleon.runtime.threads import thread_limit
from chameleon.search.members import between_members
from chameleon.search.remembering import remembering
from chameleon.stages import (
    STAGES,
    Coarsener,
    Cutter,
    GraphBuilder,
    Input,
    MaybeApproximate,
    Merger,
    NoiseFinder,
    Partitioner,
    Refiner,
    Tree,
)

_NOISE_REACH = 2.0  # in local radii; a new row farther than this from every fitted one is noise


class Model(Answers):
    """`Chameleon`, which documents it, for input that is already an array, CSR or a graph."""

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_neighbors: int | str | NeighborModel = "auto",
        metric: str | Callable[[Any, Any], float] = "euclidean",
        metric_params: dict[str, Any] | None = None,
        noise: bool | str | NoiseFinder = False,
        graph: str | GraphBuilder = "auto",
        coarsening: str | Coarsener = "auto",
        partitioning: str | Partitioner = "auto",
        refinement: str | Refiner = "auto",
        merging: str | Merger = "auto",
        cutting: str | Cutter = "auto",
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
        """Return an estimator that is set up as a published variant.

        Parameters
        ----------
        name : {"karypis1999", "shatovska2015", "chameleon2"}
            The variant.
        **overrides : dict
            Parameters of the estimator, which win over the preset's.

        Returns
        -------
        Chameleon
            Not yet fitted.
        """
        return cls(**preset_parameters(name, overrides))

    def fit(self, X: Any, y: object = None, sample_weight: Any = None, radii: Any = None) -> Self:
        metric = "adjacency" if is_networkx(X) else self.metric
        self._check_parameters(metric)
        keep_freed_memory()
        choices, seed, stopwatch = self._choices(), self._draw_seed(), Stopwatch()
        weights = None if sample_weight is None else checked_weights(sample_weight, row_count(X))
        if (is_blank := blank_rows(X, metric, weights)).any():
            X = with_stand_ins(X, is_blank, X)
            weights = np.where(is_blank, 0.0, 1.0 if weights is None else weights)
        columns = X.shape[1] if can_probe(X, metric, self.metric_params) else 0
        data = Input(metric, self.n_clusters, row_count(X) - int(is_blank.sum()), columns)
        with thread_limit(self.n_jobs), progress_bar(stopwatch) if self.verbose else nullcontext():
            with stopwatch.stage("graph"):
                pipeline = Pipeline(choices, data, stopwatch)
                rows, vertices, graph, k = self._graph_of(X, weights, radii, pipeline)
                pooled = pooled_weights(graph, vertices.of_row, weights, self.n_clusters)
                if pooled is not None:
                    rows, vertices, graph, k = self._graph_of(X, pooled, radii, pipeline)
            tree = pipeline.grow_tree(graph, self.n_clusters, seed)
            labels = pipeline.cut_tree(graph, tree, self.n_clusters)

        # Last, so that a failed fit changes nothing.
        self._keep(rows and rows.kept(), vertices, graph, k, tree, labels, pipeline.data, seed)
        self.labels_[is_blank] = -1
        self.stages_ = {stage: pipeline.ran[stage] for stage in STAGES if stage in pipeline.ran}
        self.timings_ = stopwatch.seconds
        return self

    def cut(self, n_clusters: int | None) -> Ints:
        check_count("n_clusters", n_clusters, None)
        self._vertices.check_enough(n_clusters)
        data = self._data._replace(n_clusters=n_clusters)
        pipeline, tree = Pipeline(self._choices(), data, Stopwatch()), self._tree
        with thread_limit(self.n_jobs):
            if len(tree.linkage) + 1 < fewest_parts(self.graph_, n_clusters):
                tree = pipeline.grow_tree(self.graph_, n_clusters, self._seed)
            labels = pipeline.cut_tree(self.graph_, tree, n_clusters)[self.vertices_]
        labels[self._are_empty()] = -1
        return labels

    def predict(self, X: Any) -> Ints:
        points, is_empty = self._prepared(X)
        with thread_limit(self.n_jobs):
            vertices, lengths = self._vertices.nearest(points)
        labels = self._vertex_labels[vertices]
        if not isinstance(self.stages_["noise"], NoNoise) and (geometry := self.graph_.geometry):
            labels[lengths > _NOISE_REACH * geometry.radii[vertices]] = -1
        labels[is_empty] = -1
        return labels

    def _prepared(self, X: Any) -> tuple[Any, Mask | slice]:
        """New rows as the index takes them, and which of them have no values to go by."""
        points, is_empty = self.preparation_.points_of(X) if self.preparation_ else (X, slice(0))
        if not self._rows or not (is_blank := blank_among_new(points, self._rows)).any():
            return points, is_empty
        points = with_stand_ins(points, is_blank, self._rows.values)
        is_blank[is_empty] = True
        return points, is_blank

    def _keep(
        self,
        rows: Rows | None,
        vertices: Vertices,
        graph: Graph,
        k: int,
        tree: Tree,
        labels: Ints,
        data: Input,
        seed: int,
    ) -> None:
        self._rows, self._vertices, self._tree, self._vertex_labels = rows, vertices, tree, labels
        self._data, self._seed, self._answers, self.preparation_ = data, seed, {}, None
        self.graph_, self.vertices_, self.n_neighbors_ = graph, vertices.of_row, k
        self.parts_, self.linkage_ = tree.parts.take(vertices.of_row), without_ties(tree.linkage)
        self.labels_, self.n_clusters_ = labels.take(vertices.of_row), int(labels.max()) + 1

    def _graph_of(
        self, X: Any, weights: Floats | None, radii: Any, pipeline: Pipeline
    ) -> tuple[Rows | None, Vertices, Graph, int]:
        builder, probes = pipeline.stages["graph"], None
        if isinstance(builder, MaybeApproximate):
            # At every size, so that what works on a sample works on the whole.
            check_can_probe(X, pipeline.data.metric, self.metric_params)
            probes = builder.probes_for(pipeline.data.n_rows)
        rows = Rows(X, weights, pipeline.data.metric, self.metric_params, probes)
        vertices = rows.vertices()
        vertices.check_enough(self.n_clusters)
        pipeline.data = pipeline.data._replace(n_rows=vertices.n_rows, n_vertices=vertices.count)
        if vertices.index is None:
            if radii is not None:
                raise ValueError("radii describe rows, and the input is a graph")
            return None, vertices, (from_networkx if is_networkx(X) else from_scipy)(X, weights), 0
        index, masses = remembering(vertices.index), np.bincount(vertices.of_row, weights)
        k = choose_neighbors(self.n_neighbors, index, builder, self.metric)
        if radii is not None:
            index = between_members(index, vertices.of_row, radii)
        return rows, vertices, pipeline.build_graph(index, masses / masses.mean(), k), k

    def _choices(self) -> dict[str, Any]:
        parameters = vars(self)
        return {stage: resolve(stage, parameters[stage]) for stage in STAGES}

    def _draw_seed(self) -> int:
        state: Any = self.random_state
        if isinstance(state, Integral):
            return int(state)
        if not isinstance(state, np.random.RandomState | None):
            raise ValueError(f"random_state must be an integer, RandomState or None; got {state!r}")
        return int((state or np.random).randint(2**31))

    def _check_parameters(self, metric: Any) -> None:
        check_count("n_clusters", self.n_clusters, None)
        check_neighbors(self.n_neighbors)
        # A preset's graph says only how to build one, so the preset still serves a given graph.
        unasked = ("auto", *(preset["graph"] for preset in PRESETS.values()))
        if metric == "adjacency" and self.graph not in unasked:
            raise ValueError("the input is already a graph, so leave graph at 'auto'")
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise ValueError(f"n_jobs must be None or an integer other than 0; got {self.n_jobs!r}")
