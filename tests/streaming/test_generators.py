import tracemalloc
from itertools import islice

import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.cluster import DBSCAN

from streaming.generators import SCENARIOS, generate_stream, stream_batches


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_rows_do_not_depend_on_the_batch_size_or_the_length(scenario):
    settings = {"noise": 0.1, "seed": 3, "n_features": 3}
    X, y = generate_stream(scenario, 20_000, **settings)
    for batches in (
        stream_batches(scenario, 20_000, 777, **settings),
        islice(stream_batches(scenario, None, 10_000, **settings), 2),
    ):
        points, labels = map(np.concatenate, zip(*batches, strict=True))
        assert np.array_equal(points, X) and np.array_equal(labels, y)
    assert X.shape == (20_000, 3) and (y == -1).mean() == pytest.approx(0.1, abs=0.01)


def test_each_seed_draws_new_geometry():
    first, second = (generate_stream("blobs", 2000, speed=0, seed=seed)[0] for seed in (0, 1))
    assert KDTree(first).query(second)[0].mean() > 0.2


@pytest.mark.parametrize("speed", [0, 1, 30])
def test_speed_is_the_distance_covered(speed):
    X, y = generate_stream("translation", 20_000, speed=speed)
    early, late = (X[half][y[half] == 0].mean(axis=0) for half in np.split(np.arange(20_000), 2))
    assert np.linalg.norm(late - early) == pytest.approx(speed, rel=0.05, abs=0.05)


def test_rotation_keeps_the_distance_from_the_middle():
    X, y = generate_stream("rotation", 20_000, speed=50)
    still, _ = generate_stream("rotation", 20_000, speed=0)
    assert np.allclose(np.hypot(*X.T), np.hypot(*still.T), atol=1e-5)
    assert np.linalg.norm(X[y == 0].std(axis=0)) > 2 * np.linalg.norm(still[y == 0].std(axis=0))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scenario", ["blobs", "births_deaths"])
def test_clusters_never_run_through_each_other(scenario, seed):
    for X, y in stream_batches(scenario, 20_000, 200, speed=10, seed=seed):
        pairs = KDTree(X).query_pairs(0.05, output_type="ndarray")
        assert np.array_equal(*y[pairs].T)


def test_a_dead_label_never_returns():
    _, y = generate_stream("births_deaths", 20_000, period=2000)
    lives = np.array([np.ptp(np.flatnonzero(y == label)) for label in np.unique(y)])
    assert (lives > 19_000).sum() == 2 and (lives <= 1200).sum() == len(lives) - 2 >= 20


def test_twins_share_a_label_only_while_they_touch():
    counts = []
    for X, y in stream_batches("merges_splits", 100_000, 1000, speed=0, period=100_000):
        sizes = np.bincount(DBSCAN(0.25).fit_predict(X) + 1)[1:]
        counts.append((len(set(y)), (sizes > 20).sum()))  # a Gaussian's tail can break off
    labelled, seen = np.transpose(counts)
    assert {-1, 1} <= set(np.diff(labelled))
    # DBSCAN bridges the narrow gaps just before a merge and just after a split.
    assert (labelled >= seen).all() and (labelled == seen).mean() > 0.7


def test_an_endless_stream_takes_bounded_memory():
    batches = stream_batches("mixed")
    tracemalloc.start()
    assert sum(len(y) for _, y in islice(batches, 100)) == 1_000_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


@pytest.mark.parametrize(
    ("name", "value"),
    {
        "scenario": "cubes",
        "n_samples": 0,
        "batch_size": 0,
        "speed": np.nan,
        "noise": 1.5,
        "n_features": 1,
        "period": 0,
    }.items(),
)
def test_bad_settings_are_refused_before_the_first_batch(name, value):
    with pytest.raises(ValueError, match=name):
        stream_batches(**{"scenario": "blobs", name: value})
