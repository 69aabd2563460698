import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import is_monotonic, is_valid_linkage
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from chameleon import Chameleon, cluster
from chameleon.datasets import generate, sample_problem
from chameleon.metrics import ari

MOONS, MOON_LABELS = make_moons(800, noise=0.06, random_state=0)
BLOBS, BLOB_LABELS = make_blobs(450, centers=[(9, 0, 0), (0, 9, 0), (0, 0, 9)], random_state=0)


@parametrize_with_checks([Chameleon(), Chameleon(n_clusters=2, noise=True)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_finds_the_moons_unaided():
    model = Chameleon().fit(MOONS)
    assert model.n_clusters_ == 2 and adjusted_rand_score(MOON_LABELS, model.labels_) == 1
    assert is_valid_linkage(model.linkage_) and is_monotonic(model.linkage_)
    assert len(model.linkage_) == model.parts_.max()
    assert {"graph", "coarsening", "partitioning", "refinement", "merging", "cutting"} <= set(
        model.timings_
    )


@pytest.mark.parametrize("family", ["separated_gaussians", "rings", "shapes", "spherical_mixture"])
def test_generated_families(family):
    problems = [generate(family, 2500, seed=10**6 + seed) for seed in range(5)]
    assert np.mean([ari(y, cluster(X, y.max() + 1)) for X, y in problems]) > 0.9


def test_the_default_holds_its_quality_on_problems_it_was_not_fitted_to():
    scores = []
    for seed in range(10**6, 10**6 + 120):
        _, X, y = sample_problem(seed)
        model = Chameleon().fit(X)
        scores.append((ari(y, model.cut(y.max() + 1)), ari(y, model.labels_)))
    assert (np.mean(scores, axis=0) > (0.93, 0.9)).all(), np.mean(scores, axis=0)


@pytest.mark.parametrize("count", [1, 2, 5, 60, 400, 800])
def test_cut_gives_what_a_refit_would(count):
    model = Chameleon().fit(MOONS)
    before = model.labels_.copy()
    assert np.array_equal(model.cut(count), cluster(MOONS, count))
    assert np.array_equal(np.unique(model.cut(count)), np.arange(count))
    assert np.array_equal(model.labels_, before)


@pytest.mark.parametrize(
    ("metric", "params"),
    [
        ("sqeuclidean", None),
        ("manhattan", None),
        ("minkowski", {"p": 3}),
        ("chebyshev", None),
        ("cosine", None),
        (lambda a, b: np.abs(a - b).sum(), None),
    ],
)
def test_metrics(metric, params):
    model = Chameleon(3, metric=metric, metric_params=params).fit(BLOBS[:200])
    assert adjusted_rand_score(BLOB_LABELS[:200], model.labels_) == 1
    assert adjusted_rand_score(BLOB_LABELS[200:260], model.predict(BLOBS[200:260])) == 1


def test_haversine_joins_across_the_date_line():
    rng = np.random.default_rng(0)
    truth = np.arange(400) % 2
    degrees = rng.normal(size=(400, 2)) + np.array([[10, 180], [10, 160]])[truth]
    degrees[:, 1] = (degrees[:, 1] + 180) % 360 - 180
    assert adjusted_rand_score(truth, cluster(np.radians(degrees), 2, metric="haversine")) == 1


def test_sparse_features():
    assert adjusted_rand_score(BLOB_LABELS, cluster(sparse.csr_array(BLOBS), 3)) == 1


def test_noise_is_labelled_and_predicted():
    rng = np.random.default_rng(0)
    moons, truth = make_moons(3000, noise=0.04, random_state=0)
    points = np.vstack([moons, rng.uniform(-2, 3, (300, 2))])
    model = Chameleon(noise=True).fit(points)
    assert adjusted_rand_score(np.r_[truth, [-1] * 300], model.labels_) > 0.93
    assert np.array_equal(model.predict(points), model.labels_)
    assert model.predict([[0, 1], [90, 90]]).tolist() == [model.labels_[truth.argmin()], -1]
    assert cluster(points).min() == 0
    assert len(set(cluster(points, 40, noise=True)) - {-1}) == 40


def test_weights_act_as_repeats_and_only_their_ratios_matter():
    weights = np.random.default_rng(0).integers(4, size=len(MOONS))
    expected = Chameleon(6).fit(MOONS.repeat(weights, axis=0)).predict(MOONS)
    for scale in (1, 2.0**-60, 2.0**60):
        assert np.array_equal(cluster(MOONS, 6, sample_weight=scale * weights), expected)


def test_weights_alone_can_carry_the_density():
    lattice = np.mgrid[-7:7:0.25, -3:3:0.25].reshape(2, -1).T
    weights = sum(np.exp(-((lattice - [x, 0]) ** 2).sum(axis=1) / 2) for x in (-4, 2))
    labels, clear = cluster(lattice, 2, sample_weight=weights), weights > 0.1
    assert adjusted_rand_score(lattice[clear, 0] > -1, labels[clear]) > 0.98


def test_pipeline_grid_search_frame_and_pickle():
    frame = pd.DataFrame(BLOBS, columns=["a", "b", "c"])
    steps = make_pipeline(StandardScaler(), Chameleon())
    search = GridSearchCV(
        steps, {"chameleon__n_clusters": [2, 3, 6]}, scoring="adjusted_rand_score", cv=2
    )
    assert search.fit(frame, BLOB_LABELS).best_params_ == {"chameleon__n_clusters": 3}
    model = pickle.loads(pickle.dumps(Chameleon().fit(frame)))
    assert model.feature_names_in_.tolist() == ["a", "b", "c"]
    assert np.array_equal(model.cut(4), cluster(BLOBS, 4))


def test_a_stage_can_be_any_object():
    class Slices:
        def partition(self, graph, fewest, coarsener, refiner, rng):
            return np.argsort(np.argsort(graph.geometry.points[:, 0])) // 100 * 2

    model = Chameleon(2, partitioning=Slices(), cutting="count").fit(MOONS)
    assert np.array_equal(model.parts_, np.argsort(np.argsort(MOONS[:, 0])) // 100)


def test_a_stage_that_returns_nonsense_is_named():
    class Broken:
        def partition(self, graph, *_):
            return np.full(graph.n_vertices, -1)

    with pytest.raises(ValueError, match="partitioning must return"):
        Chameleon(partitioning=Broken()).fit(MOONS)


@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 0},
        {"n_clusters": 2.5},
        {"n_clusters": True},
        {"n_neighbors": "many"},
        {"merging": "best"},
        {"metric": "nearest"},
        {"noise": "no"},
        {"n_jobs": 0},
    ],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Chameleon(**options).fit(MOONS)


def test_bad_weights_name_the_row():
    with pytest.raises(ValueError, match="row 799"):
        cluster(MOONS, sample_weight=np.r_[np.ones(799), -1])
