"""Every search against SciPy's and scikit-learn's distances, on awkward data."""

import pickle
from typing import NamedTuple

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import haversine_distances

from chameleon.graph.search import build_index
from chameleon.runtime.threads import thread_limit
from chameleon.search.kdtree_build import build_kdtree


class Case(NamedTuple):
    """A way to index points, and the distances that it must reproduce."""

    n_columns: int
    metric: object = "euclidean"
    oracle: str = "euclidean"
    params: dict | None = None
    is_sparse: bool = False

    def points(self, n_rows, seed=0):
        rng = np.random.default_rng(seed)
        points = rng.normal(size=(n_rows, self.n_columns)) + rng.integers(3, size=(n_rows, 1)) * 4
        if self.metric == "haversine":
            return rng.uniform(-1, 1, (n_rows, 2)) * [np.pi / 2, np.pi]
        if self.is_sparse and self.n_columns > 50:
            points[:, 2:] *= rng.random((n_rows, self.n_columns - 2)) < 0.04
        return points

    def distances(self, a, b):
        if self.metric == "haversine":
            return haversine_distances(a, b)
        return cdist(a, b, self.oracle, **(self.params or {}))

    def rows(self, points, training):
        if self.metric != "precomputed":
            return sparse.csr_matrix(points) if self.is_sparse else points
        distances = self.distances(points, training)
        if not self.is_sparse:
            return distances
        return sparse.coo_array((distances.ravel(), np.indices(distances.shape).reshape(2, -1)))

    def index(self, points):
        return build_index(self.rows(points, points), self.metric, self.params)


def taxicab(a, b):
    return abs(a - b).sum()


NORMS = [
    ("euclidean", "euclidean", None),
    ("sqeuclidean", "sqeuclidean", None),
    ("manhattan", "cityblock", None),
    ("chebyshev", "chebyshev", None),
    ("minkowski", "minkowski", {"p": 3}),
    ("minkowski", "minkowski", {"p": 1.5}),
    ("cosine", "cosine", None),
]
CASES = [
    *(Case(n_columns, *norm) for norm in NORMS for n_columns in (3, 40)),
    *(Case(100, *norm, is_sparse=True) for norm in NORMS),
    Case(1),
    Case(3, is_sparse=True),
    Case(2, "haversine"),
    Case(3, taxicab, "cityblock"),
    Case(3, "precomputed"),
    Case(3, "precomputed", is_sparse=True),
]
SEARCHES = [Case(2), Case(40), Case(100, is_sparse=True), *CASES[-3:]]


def each(cases):
    def name(case):
        metric = getattr(case.metric, "__name__", case.metric)
        return f"{metric}-{case.n_columns}{'-sparse' * case.is_sparse}"

    return pytest.mark.parametrize("case", cases, ids=name)


def vertex_points(index, points):
    return points[np.unique(index.vertex_of_row, return_index=True)[1]]


def assert_nearest(found, distances, unit):
    k = found.indices.shape[1]
    expected = np.sort(distances, axis=1)[:, :k]
    close = {"rtol": 1e-6, "atol": 1e-7 * unit}
    assert (found.indices.dtype, found.distances.dtype) == (np.int32, np.float32)
    np.testing.assert_allclose(found.distances.astype(float) * unit, expected, **close)
    np.testing.assert_allclose(np.take_along_axis(distances, found.indices, 1), expected, **close)
    assert np.diff(np.sort(found.indices, axis=1)).all()


def assert_exact(case, points, k):
    index = case.index(points)
    vertices = vertex_points(index, points)
    np.testing.assert_array_equal(vertices[index.vertex_of_row], points)
    assert index.n_vertices == len(np.unique(points + 0.0, axis=0))
    distances = case.distances(vertices, vertices)
    np.fill_diagonal(distances, np.inf)
    found = index.neighbors(min(k, index.n_vertices - 1))
    assert_nearest(found, distances, index.unit)
    assert (found.distances > 0).all()
    own = index.query(case.rows(points, points), 1)
    np.testing.assert_array_equal(own.indices[:, 0], index.vertex_of_row)
    assert not own.distances.any()
    return index


def bridge_lengths(case, points, labels):
    """The total length of the bridges, and of the true minimum spanning tree."""
    index = case.index(points)
    vertices, components = vertex_points(index, points), vertex_points(index, labels)
    components = np.unique(components, return_inverse=True)[1]
    distances, count = case.distances(vertices, vertices), components.max() + 1
    sources, targets, lengths = index.bridges(components)
    lengths = lengths.astype(float) * index.unit
    np.testing.assert_allclose(lengths, distances[sources, targets], rtol=1e-6)
    ends = components.astype(np.int32)[[sources, targets]]  # older scipy takes no wider index
    links = sparse.coo_array((lengths, tuple(ends)), (count, count))
    assert len(lengths) == minimum_spanning_tree(links).nnz == count - 1
    gaps = np.full((count, count), np.inf)
    np.minimum.at(gaps, np.ix_(components, components), distances)
    return lengths.sum(), minimum_spanning_tree(sparse.csr_array(np.triu(gaps, 1))).sum()


@each(CASES)
def test_neighbours_and_queries_match_the_oracle(case):
    points = case.points(150)[np.r_[:150, :40, [7] * 30]]
    index = assert_exact(case, points, k=20)
    new = case.points(37, seed=1)
    distances = case.distances(new, vertex_points(index, points))
    assert_nearest(index.query(case.rows(new, points), 5), distances, index.unit)
    assert_nearest(index.query(case.rows(new[:1], points), 5), distances[:1], index.unit)


@each(CASES)
@pytest.mark.parametrize("n_rows", [1, 2, 3])
def test_tiny_inputs(case, n_rows):
    points = case.points(n_rows)
    index = assert_exact(case, points, k=2)
    assert 0 < index.unit < np.inf
    assert len(index.bridges(np.arange(n_rows)).sources) == n_rows - 1
    assert np.isfinite(index.coordinates(8)).all()
    found = index.query(case.rows(points, points), 5)
    assert (found.indices[:, n_rows:] == -1).all()
    assert (found.distances[:, n_rows:] == np.inf).all()


@each(CASES)
@pytest.mark.parametrize("count", [1, 4, 60])
def test_bridges_form_the_minimum_spanning_tree(case, count):
    found, least = bridge_lengths(case, case.points(120), np.arange(120) % count)
    assert found == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize(
    ("case", "excess"), [*((Case(2, *norm), 1e-6) for norm in NORMS[:5]), (Case(40), 0.03)]
)
@pytest.mark.parametrize("count", [10, 300])
def test_bridges_between_many_rows(case, excess, count):
    found, least = bridge_lengths(
        case, *make_blobs(2500, case.n_columns, centers=count, random_state=0)
    )
    assert found == pytest.approx(least, rel=excess)


@pytest.mark.parametrize("seed", range(4))
def test_bridges_between_touching_tiles(seed):
    points = np.random.default_rng(seed).random((2000, 2)) ** [1, 1 + seed]
    found, least = bridge_lengths(Case(2), points, (points * 3).astype(int) @ [3, 1])
    assert found == pytest.approx(least, rel=1e-6)


AWKWARD = {
    "offset": lambda X: X + 1e9,
    "tiny": lambda X: X * 1e-140,
    "huge": lambda X: X * 1e140,
    "tight clusters far apart": lambda X: X * 1e-4 + (np.arange(len(X)) % 5 * 1e6)[:, None],
    "far outlier": lambda X: np.r_[X, X[:1] * 1e30],
    "uneven density": lambda X: X * np.logspace(-12, 12, len(X))[:, None],
    "grid": lambda X: np.rint(X),
    "sorted with constant columns": lambda X: np.sort(X * (np.arange(X.shape[1]) == 1), axis=0),
    "all equal": lambda X: X * 0,
    "lost in the sum of columns": lambda X: np.c_[np.rint(X[:, :1]) * 1e20, X[:, 1:]],
}


@each([Case(2), Case(40)])
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_data(case, kind):
    assert_exact(case, AWKWARD[kind](case.points(1200)), k=8)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([*SEARCHES, Case(3, "l1", "cityblock")]), st.integers(1, 50), st.data())
def test_small_tables_full_of_ties(case, n_rows, data):
    values = st.sampled_from([-2.0, -1.0, -0.0, 0.0, 0.5, 1.0, 1e6])
    points = data.draw(arrays(float, (n_rows, case.n_columns), elements=values, fill=st.just(0.0)))
    assert_exact(case, points, k=data.draw(st.integers(1, 20)))
    labels = data.draw(arrays(int, n_rows, elements=st.integers(0, 9), fill=st.nothing()))
    found, least = bridge_lengths(case, points, labels)
    assert found == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize(
    ("case", "n_rows"), [(Case(3), 40_000), (Case(40), 2500), (Case(100, is_sparse=True), 500)]
)
def test_results_depend_only_on_the_set_of_rows(case, n_rows):
    points = np.rint(case.points(n_rows) * 8)
    shuffle = np.random.default_rng(0).permutation(np.r_[:n_rows, : n_rows // 2])
    results = []
    for rows, n_jobs in [(np.arange(n_rows), 1), (shuffle, 3)]:
        with thread_limit(n_jobs):
            index = case.index(points[rows])
            components = np.arange(index.n_vertices) // 50
            vertices = vertex_points(index, points[rows])
            found = (*index.neighbors(6), *index.bridges(components), index.coordinates(2))
            results.append((vertices, index.unit, *found))
    for first, second in zip(*results, strict=True):
        np.testing.assert_array_equal(first, second)


@each([Case(2), Case(40), Case(2, "minkowski", params={"p": 30})])
@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_stored_distances_are_free_of_scale(case, factor, shift):
    points = case.points(700)
    plain, moved = case.index(points), case.index(points * factor + shift)
    np.testing.assert_array_equal(moved.vertex_of_row, plain.vertex_of_row)
    np.testing.assert_allclose(moved.neighbors(5).distances, plain.neighbors(5).distances, 1e-3)


@each(SEARCHES)
def test_an_index_survives_pickling_and_memory_mapping(case, tmp_path):
    points = case.points(60)
    index = case.index(points)
    joblib.dump(index, tmp_path / "index")
    for copy in (pickle.loads(pickle.dumps(index)), joblib.load(tmp_path / "index", mmap_mode="r")):
        np.testing.assert_array_equal(copy.neighbors(3), index.neighbors(3))
        found = copy.query(case.rows(points, points), 1)
        np.testing.assert_array_equal(found.indices[:, 0], index.vertex_of_row)
        assert len(copy.bridges(np.arange(60) % 3).sources) == 2
        np.testing.assert_array_equal(copy.coordinates(2), index.coordinates(2))


@each([Case(1), Case(3), Case(40, "cosine"), Case(3, "precomputed")])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64])
@pytest.mark.parametrize("order", "CF")
def test_the_callers_array_is_neither_changed_nor_kept(case, dtype, order):
    points = case.points(50) * 1000
    rows = np.array(case.rows(points, points), dtype, order=order)
    original = rows.copy()
    original.flags.writeable = False
    index = build_index(rows, case.metric)
    index.query(rows, 2)
    np.testing.assert_array_equal(rows, original)
    rows[:] = 1
    expected = build_index(original, case.metric).neighbors(3)
    np.testing.assert_array_equal(index.neighbors(3), expected)


@each(
    [
        *SEARCHES[:3],
        *SEARCHES[4:],
        Case(3, "sqeuclidean", "sqeuclidean"),
        Case(40, "cosine", "cosine"),
    ]
)
def test_coordinates_keep_the_distances_of_flat_data(case):
    rng = np.random.default_rng(0)
    basis = rng.normal(size=(3, case.n_columns)) * (np.arange(case.n_columns) < 9)
    points = rng.normal(size=(90, 3)) @ basis
    index = case.index(points)
    positions, vertices = index.coordinates(8), vertex_points(index, points)
    assert positions.dtype == np.float64
    assert positions.shape[1] == 3 if case.metric == "precomputed" else positions.shape[1] <= 8
    np.testing.assert_allclose(np.median(positions, axis=0), 0, atol=positions.std())
    expected = (pdist(vertices, case.oracle) / index.unit) ** (1 / index.power)
    np.testing.assert_allclose(pdist(positions), expected, atol=1e-4)


@pytest.mark.parametrize("spread", ["even", "tied", "skewed"])
@pytest.mark.parametrize("n_rows", [17, 64, 1003])
def test_the_tree_halves_at_the_median_and_keeps_ties_in_order(spread, n_rows):
    values = np.random.default_rng(0).normal(size=n_rows)
    values = {"even": values, "tied": values.round(), "skewed": np.exp(30 * values)}[spread]
    tree, order = build_kdtree(values[:, None].copy())
    ranked = np.argsort(values, kind="stable")
    for leaf in np.flatnonzero(tree.rights == 0):
        span = slice(tree.starts[leaf], tree.stops[leaf])
        np.testing.assert_array_equal(order[span], np.sort(ranked[span]))
        held = values[order[span]]
        assert (tree.lows[leaf, 0], tree.highs[leaf, 0]) == (held.min(), held.max())
