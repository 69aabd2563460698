"""The scikit-learn estimator, and a function that wraps it."""

from collections.abc import Callable
from contextlib import nullcontext
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from chameleon.arrays import Floats, Ints
from chameleon.graph.exchange import from_networkx, from_scipy, is_networkx
from chameleon.graph.neighbor_count import NeighborModel, check_neighbors, choose_neighbors
from chameleon.graph.search import build_index
from chameleon.inputs import check_choice, check_count, checked_weights
from chameleon.pipeline import STAGES, Pipeline, fewest_parts
from chameleon.presets import PRESETS
from chameleon.stages import Coarsener, Cutter, GraphBuilder, Merger, Partitioner, Refiner
from chameleon.stopwatch import progress_bar
from chameleon.threads import thread_limit

# The search looks for NaN and infinity itself, and names the row.
_ACCEPTED_ROWS: dict[str, Any] = {
    "accept_sparse": "csr",
    "dtype": [np.float64, np.float32],
    "ensure_all_finite": False,
}
_HANDFUL = 10
_NOISE_REACH = 2.0  # in local radii; a new row farther than this from every fitted one is noise
# The default stages were fitted to graphs of points; on a user's own graph these take their place.
_FOR_GIVEN_GRAPHS = {"grouping": "louvain", "fitted": "modularity", "polished": "modularity"}
# Odd series form many tiny groups, and no mixture fits warped ones.
_FOR_SERIES, _SERIES_NEIGHBORS = {"polished": "major"}, 10


class Chameleon(ClusterMixin, BaseEstimator):
    """Clusters a nearest-neighbour graph by splitting it into small parts and merging them.

    Parameters
    ----------
    n_clusters : int, optional
        Exactly this many clusters are returned. By default the count is chosen from the data.
    n_neighbors : int, "auto", "connected", "log", "sqrt" or a refitted model
        How many neighbours each row lists. It is lowered if there are too few distinct rows.
    metric : str or callable
        "euclidean", "sqeuclidean", "manhattan", "minkowski", "chebyshev", "cosine", "haversine",
        "dtw" (rows are series), "precomputed" (dense or sparse), or a function of two rows.
        With "adjacency", `X` is a graph's square matrix of similarities, dense or sparse.
    metric_params : dict, optional
        Settings of the metric, such as ``{"p": 3}`` for "minkowski".
    noise : bool
        Whether rows that belong to no cluster get the label -1.
    graph, coarsening, partitioning, refinement, merging, cutting : str or object
        Each stage, by name or as an object with the method that `chameleon.stages` describes.
    random_state : int, RandomState or None
        Seeds the stages that draw at random. The default stages do not.
    n_jobs : int, optional
        Threads to use; by default all cores that this process may use. Results do not depend on it.
    verbose : bool
        Whether to show a progress bar on long fits.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Each row's cluster, numbered from the heaviest; noise is -1.
    n_clusters_, n_neighbors_ : int
        The values that were used; a given graph has `n_neighbors_` 0.
    parts_ : ndarray of shape (n_rows,)
        Each row's part: its leaf in `linkage_`.
    linkage_ : ndarray of shape (n_parts - 1, 4)
        The merges of the parts, in the format of `scipy.cluster.hierarchy`.
    graph_ : chameleon.graph.structure.Graph
        The graph over the distinct rows.
    vertices_ : ndarray of shape (n_rows,)
        Each row's vertex in `graph_`.
    timings_ : dict
        Seconds spent in each stage.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, _ = make_moons(2000, noise=0.06, random_state=0)
    >>> model = Chameleon().fit(X)
    >>> np.bincount(model.labels_).tolist()
    [1000, 1000]
    >>> len(set(model.cut(5)))
    5
    """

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
        """Cluster the rows of `X`, or the nodes of a networkx graph in their own order.

        A whole weight acts as that many copies of its row, and only the ratios of weights matter.
        A row of weight zero takes no part, and gets the label of the nearest row that does.
        """
        self._check_parameters()
        given, is_graph = X, is_networkx(X) or self.metric == "adjacency"
        pipeline = self._pipeline(is_graph)
        is_ready = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype == np.float64
        if not (is_ready or is_networkx(X)):
            X = check_array(X, estimator=self, **_ACCEPTED_ROWS)
        n_rows = len(X) if is_networkx(X) else X.shape[0]
        weights = None if sample_weight is None else checked_weights(sample_weight, n_rows)
        seed = self.random_state
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31))
        progress = progress_bar(pipeline.stopwatch) if self.verbose else nullcontext()
        with thread_limit(self.n_jobs), progress:
            with pipeline.stopwatch.stage("graph"):
                if is_graph:
                    graph = (from_networkx if is_networkx(X) else from_scipy)(X, weights)
                    _check_enough_rows(self.n_clusters, n_rows, n_rows)
                    index, columns, n_neighbors = None, None, 0
                    vertices = np.arange(n_rows, dtype=np.int32)
                else:
                    index, columns, vertices = self._index_rows(X, weights)
                    _check_enough_rows(self.n_clusters, index.n_vertices, n_rows)
                    vertex_weights = np.bincount(vertices, weights).astype(np.float64)
                    vertex_weights /= vertex_weights.mean()
                    rule = self.n_neighbors
                    if self.metric == "dtw" and rule == "auto":
                        rule = _SERIES_NEIGHBORS
                    n_neighbors = choose_neighbors(rule, index, pipeline.graph)
                    graph = pipeline.build_graph(index, vertex_weights, n_neighbors)
            count = self.n_clusters or _count_of_repeated_rows(graph.n_vertices, n_rows)
            tree = pipeline.grow_tree(graph, count, seed)
            labels = pipeline.cut_tree(graph, tree, count, self.noise)

        # Last, so that a failed fit changes nothing.
        validate_data(self, graph.to_scipy() if is_graph else given, skip_check_array=True)
        self._index, self._columns, self._tree, self._seed = index, columns, tree, seed
        self._vertex_labels, self._has_noise = labels, self.noise
        self.graph_, self.vertices_, self.n_neighbors_ = graph, vertices, n_neighbors
        self.parts_, self.linkage_ = tree.parts[vertices], tree.linkage
        self.labels_, self.n_clusters_ = labels[vertices], int(labels.max()) + 1
        self.timings_ = pipeline.stopwatch.seconds
        return self

    def cut(self, n_clusters: int | None) -> Ints:
        """Return the fitted rows' labels for another count of clusters; the model is unchanged."""
        check_is_fitted(self, "labels_")
        check_count("n_clusters", n_clusters, None)
        _check_enough_rows(n_clusters, self.graph_.n_vertices, len(self.labels_))
        n_clusters = n_clusters or _count_of_repeated_rows(
            self.graph_.n_vertices, len(self.labels_)
        )
        pipeline, tree = self._pipeline(self._index is None), self._tree
        with thread_limit(self.n_jobs):
            if len(tree.linkage) + 1 < fewest_parts(self.graph_, n_clusters):
                tree = pipeline.grow_tree(self.graph_, n_clusters, self._seed)
            return pipeline.cut_tree(self.graph_, tree, n_clusters, self.noise)[self.vertices_]

    def predict(self, X: Any) -> Ints:
        """Return the label of each row's nearest fitted row.

        With `noise=True`, a row far from all of them is noise. With `metric="precomputed"`,
        `X` holds the distances from the new rows to the fitted ones.
        """
        check_is_fitted(self, "labels_")
        if self._index is None:
            raise ValueError("a model fitted to a graph has no distances to predict from")
        X = validate_data(self, X, reset=False, **_ACCEPTED_ROWS)
        with thread_limit(self.n_jobs):
            vertices, distances = _nearest(self._index, X, self._columns)
        labels = self._vertex_labels[vertices]
        if self._has_noise and (geometry := self.graph_.geometry):
            lengths = distances ** (1 / self._index.power)
            labels[lengths > _NOISE_REACH * geometry.radii[vertices]] = -1
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.metric == "dtw"
        is_square = self.metric in ("precomputed", "adjacency")
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_square
        return tags

    def _check_parameters(self) -> None:
        check_count("n_clusters", self.n_clusters, None)
        check_neighbors(self.n_neighbors)
        if not isinstance(self.noise, bool | np.bool_):
            raise ValueError(f"noise must be True or False; got {self.noise!r}")
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise ValueError(f"n_jobs must be None or an integer other than 0; got {self.n_jobs!r}")

    def _pipeline(self, is_graph: bool = False) -> Pipeline:
        choices = {stage: getattr(self, stage) for stage in STAGES}
        stand_ins = _FOR_GIVEN_GRAPHS if is_graph else _FOR_SERIES if self.metric == "dtw" else {}
        for stage, choice in choices.items():
            if isinstance(choice, str):
                choices[stage] = stand_ins.get(choice, choice)
        return Pipeline.of(**choices)

    def _index_rows(self, X: Any, weights: Floats | None) -> tuple[Any, Ints | None, Ints]:
        """Return the index, the columns of `X` that it reads, and every row's vertex."""
        index = build_index(X, self.metric, self.metric_params)
        if weights is None or weights.all():
            return index, None, index.vertex_of_row
        kept = np.flatnonzero(weights)
        columns = kept if self.metric == "precomputed" else None
        index = build_index(
            X[kept] if columns is None else X[kept][:, kept], self.metric, self.metric_params
        )
        vertices = np.empty(len(weights), np.int32)
        vertices[kept] = index.vertex_of_row
        vertices[weights == 0] = _nearest(index, X[weights == 0], columns)[0]
        return index, columns, vertices


def cluster(
    X: Any, n_clusters: int | None = None, *, sample_weight: Any = None, **options: Any
) -> Ints:
    """Return the cluster of each row of `X`. The options are those of `Chameleon`."""
    return Chameleon(n_clusters, **options).fit(X, sample_weight=sample_weight).labels_


def _nearest(index: Any, X: Any, columns: Ints | None) -> tuple[Ints, Floats]:
    vertices, distances = index.query(X if columns is None else X[:, columns], 1)
    if vertices.min() < 0:
        raise ValueError(f"row {vertices.argmin()} has no stored distance to any fitted row")
    return vertices[:, 0], distances[:, 0]


def _count_of_repeated_rows(n_distinct: int, n_rows: int) -> int | None:
    """A handful of rows, each repeated often, are too few for a graph; each is a cluster."""
    return n_distinct if n_distinct <= min(_HANDFUL, n_rows // _HANDFUL) else None


def _check_enough_rows(n_clusters: int | None, n_distinct: int, n_rows: int) -> None:
    if n_clusters is not None and n_clusters > n_distinct:
        raise ValueError(
            f"cannot make {n_clusters} clusters of {n_distinct} distinct rows (n_samples={n_rows})"
        )
