"""Inputs that have broken other clustering packages."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph

from chameleon import Chameleon, cluster
from chameleon.datasets import generate

MOONS = make_moons(600, noise=0.06, random_state=0)[0]
HARD = [
    generate(family, 1200, noise=0.1, seed=10**6)[0]
    for family in ("scene", "overlapping_gaussians", "table")
]


def same_partition(a, b):
    return adjusted_rand_score(a, b) == 1


@pytest.mark.parametrize(("distinct", "count"), [(7, 7), (7, 3), (200, 7), (1, 1)])
def test_more_duplicates_than_neighbours(distinct, count):
    rows = np.random.default_rng(0).permutation(distinct * 50) % distinct
    model = Chameleon(count).fit(MOONS[rows])
    assert np.isfinite(model.graph_.weights).all() and np.isfinite(model.linkage_).all()
    assert len(set(zip(rows, model.labels_, strict=True))) == distinct
    assert len(set(model.labels_)) == count


@pytest.mark.parametrize("points", HARD)
@pytest.mark.parametrize("options", [{}, {"n_clusters": 6}, {"noise": True}])
class TestInvariance:
    def test_shuffled_rows(self, points, options):
        order = np.random.default_rng(0).permutation(len(points))
        assert np.array_equal(cluster(points, **options)[order], cluster(points[order], **options))

    @pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
    def test_units(self, points, options, scale, shift):
        moved = points * scale + shift
        assert same_partition(cluster(points, **options), cluster(moved, **options))

    @pytest.mark.parametrize("form", [np.asarray, np.float32, sparse.csr_array])
    def test_precomputed_distances(self, points, options, form):
        labels = cluster(form(cdist(points, points)), metric="precomputed", **options)
        assert adjusted_rand_score(cluster(points, **options), labels) > 0.99


def test_a_sparse_neighbour_graph_gives_the_same_clear_clusters():
    distances = kneighbors_graph(MOONS, 20, mode="distance").astype(np.float32)
    assert same_partition(cluster(MOONS, 2), cluster(distances, 2, metric="precomputed"))


@pytest.mark.parametrize("columns", [2, 40])
def test_any_number_of_threads_and_callers(columns):
    points = make_blobs(80_000 // columns, columns, centers=6, random_state=0)[0]
    with ThreadPoolExecutor(4) as callers:
        models = list(
            callers.map(lambda n_jobs: Chameleon(n_jobs=n_jobs).fit(points), [1, 1, 2, 5])
        )
    for model in models[1:]:
        assert np.array_equal(model.labels_, models[0].labels_)
        assert np.array_equal(model.linkage_, models[0].linkage_)


@pytest.mark.parametrize("size", [30, 300])
@pytest.mark.parametrize(
    ("count", "expected"), [(4, [0, 0, 1, 2, 3]), (3, [0, 0, 1, 1, 2]), (2, [0, 0, 0, 0, 1])]
)
def test_nearest_components_join_first(size, count, expected):
    centres = [(x, 0) for x in (0, 20, 100, 140, 400)]
    points, truth = make_blobs(5 * size, centers=centres, random_state=0)
    assert same_partition(np.array(expected)[truth], cluster(points, count))


@pytest.mark.parametrize("n", [1, 2, 3, 4, 12, 13])
@pytest.mark.parametrize("noise", [False, True])
def test_tiny_inputs(n, noise):
    assert cluster(MOONS[:n], noise=noise).max() >= 0
    for count in range(1, n + 1):
        assert cluster(MOONS[:n], count, n_neighbors=15, noise=noise).max() + 1 == count


def test_more_clusters_than_distinct_rows():
    with pytest.raises(ValueError, match="5 clusters of 3 distinct rows"):
        cluster(MOONS[:3].repeat(10, axis=0), 5)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e200])
def test_unusable_values_name_the_row(value):
    points = MOONS.copy()
    points[417, 1] = value
    with pytest.raises(ValueError, match="Row 417"):
        cluster(points)
    with pytest.raises(ValueError, match="Row 417"):
        cluster(points, sample_weight=np.arange(600) % 2)
    with pytest.raises(ValueError, match="Row 417"):
        Chameleon().fit(MOONS).predict(points)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
@pytest.mark.parametrize("writeable", [True, False])
def test_the_callers_arrays_are_neither_changed_nor_kept(metric, writeable):
    original = cdist(MOONS, MOONS) if metric == "precomputed" else MOONS
    points, weights = original.copy(), np.arange(600.0) % 3
    points.flags.writeable = weights.flags.writeable = writeable
    model = Chameleon(3, metric=metric).fit(points, sample_weight=weights)
    assert np.array_equal(points, original) and np.array_equal(weights, np.arange(600) % 3)
    points.flags.writeable = True
    points[:] = 0
    assert np.array_equal(model.predict(original), model.labels_)


@pytest.mark.parametrize("points", HARD)
@pytest.mark.parametrize("noise", [False, True])
def test_pickled_model_predicts_its_labels(points, noise):
    model = pickle.loads(pickle.dumps(Chameleon(noise=noise).fit(points)))
    assert np.array_equal(model.predict(points), model.labels_)


def test_a_failed_fit_leaves_a_fitted_model_whole():
    model = Chameleon().fit(MOONS)
    with pytest.raises(ValueError, match="Row 0"):
        model.fit(np.full((5, 3), np.nan))
    assert np.array_equal(model.predict(MOONS), model.labels_)


BLOBS, BLOB_LABELS = make_blobs(1500, centers=[(0, 0), (12, 0), (0, 12)], random_state=0)


def test_stray_rows_of_a_sparse_matrix_tie_no_clusters_together():
    distances = radius_neighbors_graph(BLOBS, 0.5, mode="distance")
    assert adjusted_rand_score(BLOB_LABELS, cluster(distances, 3, metric="precomputed")) > 0.85


def test_random_weights_are_seldom_taken_for_structure():
    draws = (np.random.default_rng(seed).lognormal(size=len(BLOBS)) for seed in range(20))
    found = [cluster(BLOBS, sample_weight=weights) for weights in draws]
    assert sum(same_partition(BLOB_LABELS, labels) for labels in found) >= 17
    assert max(labels.max() + 1 for labels in found) <= 4


def test_near_copies_are_not_taken_for_structure():
    jitter = 1e-9 * np.random.default_rng(0).random((5 * len(BLOBS), 2))
    assert same_partition(BLOB_LABELS.repeat(5), cluster(BLOBS.repeat(5, axis=0) + jitter))


def test_a_handful_of_repeated_rows_are_a_cluster_each():
    rows = np.arange(800) % 4
    assert same_partition(rows, cluster(np.array([[0, 0], [0, 1], [100, 0], [100, 1]])[rows]))


def test_rows_without_weight_do_not_count_as_repeats():
    five = np.arange(5.0)[:, None]
    padded = Chameleon().fit(five.repeat(21, 0), sample_weight=np.arange(105) % 21 == 0)
    assert padded.n_clusters_ == Chameleon().fit(five).n_clusters_ == 1


def test_too_many_neighbours_are_refused_before_they_are_listed():
    with pytest.raises(ValueError, match="limited to 2,500 for 40,000 distinct rows"):
        Chameleon(n_neighbors=20_000).fit(np.arange(40_000.0)[:, None])


def test_classes_under_thousands_of_noisy_columns():
    rng, truth = np.random.default_rng(0), np.arange(3000) % 3
    points = rng.normal(size=(3000, 3000))
    points[:, :2] += np.array([[0, 0], [10, 0], [0, 10]])[truth]
    assert adjusted_rand_score(truth, cluster(points, 3)) > 0.95


@pytest.mark.parametrize("draw", ["standard_normal", "random", "lognormal", "exponential"])
def test_one_cloud_is_one_cluster(draw):
    rng = np.random.default_rng(0)
    shapes = np.round(10 ** rng.uniform([2, 0], [3.7, 1.8], (20, 2))).astype(int)
    assert sum(cluster(getattr(rng, draw)(size=shape)).max() > 0 for shape in shapes) <= 1


@pytest.mark.parametrize("rows", [300, 5000, 60_000])
def test_discrete_answers_do_not_get_worse_as_they_grow(rows):
    rng, truth = np.random.default_rng(rows), np.arange(rows) % 2
    bits = truth[:, None] ^ (rng.random((rows, 11)) < 0.08)
    assert adjusted_rand_score(truth, cluster(bits)) > 0.95
