"""CluStream against a plain version that keeps every point, and its queries over the past."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from streaming import CluStream
from streaming.summaries.clustream_kernel import RECENT_POINTS


def plain_clustream(points, times, count, stale_after, metric):
    """After each point, the rows of every micro-cluster, by id."""
    groups, made, history = {}, 0, []
    metric = {"manhattan": "cityblock"}.get(metric, metric)

    def stamp(key):
        own = times[groups[key]]
        return own.mean() + 3**0.5 * own.std() * max(1 - RECENT_POINTS / len(own), 0)

    for row, point in enumerate(points):
        if len(groups) == count:
            keys = list(groups)
            centres = np.array([points[rows].mean(axis=0) for rows in groups.values()])
            apart = cdist(centres, centres, metric) + np.diag(np.full(count, np.inf))
            distances = cdist([point], centres, metric)[0]
            near = distances.argmin()
            rows = groups[keys[near]]
            offset = np.linalg.norm(point - centres[near])
            if len(rows) == 1:
                widest = max(radius(points[members]) for members in groups.values())
                reached = distances[near] <= apart[near].min() and offset <= 2 * widest
            else:
                reached = offset <= 2 * radius(points[rows])
            if reached:
                groups[keys[near]] = [*rows, row]
                history.append(dict(groups))
                continue
            if stamp(stalest := min(groups, key=stamp)) < times[row] - stale_after:
                del groups[stalest]
            else:
                pair = [keys[at] for at in divmod(apart.argmin(), count)]
                kept, closed = sorted(pair, key=lambda key: (-len(groups[key]), key))
                groups[kept] = groups[kept] + groups.pop(closed)
        groups[made], made = [row], made + 1
        history.append(dict(groups))
    return history


def radius(points):
    return points.var(axis=0).sum() ** 0.5


def assert_summarises(micro, groups, points, tolerance=1e-6):
    members = [points[rows] for _, rows in sorted(groups.items())]
    assert micro.ids.tolist() == sorted(groups)
    assert micro.weights.tolist() == [len(m) for m in members]
    assert np.allclose(micro.centers, [m.mean(axis=0) for m in members], 0, tolerance)
    assert np.allclose(micro.radii, [radius(m) for m in members], 0, tolerance)


def wandering(seed, n_features, length=900):
    rng = np.random.default_rng(seed)
    points = rng.standard_t(3, (length, n_features)) + np.linspace(0, 15, length)[:, None]
    return points, np.cumsum(rng.exponential(size=length))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("stale_after", [120, np.inf])
@pytest.mark.parametrize(("count", "n_features"), [(3, 1), (12, 2), (45, 3)])
def test_agrees_with_a_plain_version_now_and_in_the_past(count, n_features, stale_after, metric):
    points, times = wandering(count, n_features)
    history = plain_clustream(points, times, count, stale_after, metric)
    model = CluStream(
        max_micro_clusters=count, stale_after=stale_after, snapshot_interval=7, metric=metric
    ).partial_fit(points, timestamps=times)
    assert_summarises(model.micro_clusters_, history[-1], points)
    for horizon, ago in [(30, 0), (200, 0), (np.inf, 0), (100, 60), (300, 350), (5000, 500)]:
        period = model.over(horizon, ago)
        groups = {
            key: recent
            for key, rows in history[times.searchsorted(period.end)].items()
            if (recent := [row for row in rows if times[row] > period.start])
        }
        assert_summarises(period.micro_clusters_, groups, points)


def test_subtraction_is_stable_far_from_the_origin():
    points = np.round(wandering(0, 2, 4000)[0] * 2**10) / 2**13
    near, far = (
        CluStream(max_micro_clusters=20).partial_fit(points + shift).over(1000).micro_clusters_
        for shift in (0, 1e8)
    )
    assert np.allclose(near.radii, far.radii, 0, 1e-3)


@pytest.mark.parametrize("base", [2, 3, 5])
def test_snapshots_form_the_pyramid(base):
    model = CluStream(max_micro_clusters=5, snapshot_interval=1, snapshot_base=base)
    model.partial_fit(wandering(0, 1, 701)[0])
    wanted = {(700 // base**i - back) * base**i for i in range(11) for back in range(base + 1)}
    kept = [snapshot.dates[0] for snapshot in model.state_.summary.pyramid.snapshots[1:]]
    assert kept == sorted(tick for tick in wanted if tick > 0)
    for horizon in range(1, 700, 13):
        assert abs(701 - max(model.over(horizon).start, 0) - horizon) <= horizon / 2


@pytest.mark.parametrize("interval", ["auto", 500])
@pytest.mark.parametrize("pause", [0, 1e14])
def test_each_era_has_its_own_clusters(interval, pause, tmp_path):
    rng = np.random.default_rng(0)
    truth = np.r_[rng.integers(2, size=3000), 2 + rng.integers(3, size=3000)]
    points = rng.normal(size=(6000, 2)) + np.c_[20 * truth, 0 * truth]
    times = np.arange(1, 6001) + pause * (truth >= 2)
    model = CluStream(snapshot_interval=interval, stale_after=np.inf)
    model.partial_fit(points, timestamps=times).save(tmp_path / "state")
    for stream in (model, CluStream.load(tmp_path / "state")):
        periods = stream.over(np.inf, ago=3000 + pause), stream.over(2000)
        for period, rows in zip(periods, (truth < 2, truth >= 2), strict=True):
            assert adjusted_rand_score(truth[rows], period.predict(points[rows])) == 1
            assert period.n_clusters_ == len(set(truth[rows])) == len(set(period.micro_labels_))
    assert model.over(1, ago=1e15).predict(points[:2]).tolist() == [-1, -1]


def test_snapshots_are_bounded_whatever_the_times():
    model = CluStream(max_micro_clusters=3, snapshot_interval=1e-50)
    model.partial_fit(wandering(0, 1, 300)[0], timestamps=2.0 ** np.arange(300))
    assert len(model.state_.summary.pyramid.snapshots) <= 96


def test_durations():
    points, stamps = wandering(0, 2, 600)[0], pd.date_range("2024-01-01", periods=600, freq="min")
    model = CluStream(stale_after=timedelta(days=1), snapshot_interval=timedelta(hours=1))
    period = model.partial_fit(points, timestamps=stamps).over(timedelta(hours=2))
    assert period.start == pd.Timestamp("2024-01-01 08:00").timestamp()
    assert period.micro_clusters_.weights.sum() == 119
    with pytest.raises(ValueError, match="needs datetimes"):
        model.fit(points)


def test_merged_shards_keep_every_point_and_go_on_taking_snapshots():
    a, b = (
        CluStream(max_micro_clusters=30, stale_after=np.inf).partial_fit(
            wandering(seed, 2, 1500)[0]
        )
        for seed in range(2)
    )
    merged = a.merge(b).partial_fit(wandering(2, 2, 2000)[0])
    totals = [merged.over(h).micro_clusters_.weights.sum() for h in (1000, 2000, np.inf)]
    assert totals == [1000, 2000, 5000]


@pytest.mark.parametrize(
    ("name", "value"),
    [("radius_factor", 0), ("stale_after", "x"), ("snapshot_base", 1), ("snapshot_interval", -1)],
)
def test_bad_settings(name, value):
    with pytest.raises(ValueError, match=name):
        CluStream(**{name: value}).partial_fit([[0.0]])


def test_bad_queries():
    with pytest.raises(ValueError, match="nothing has been learned"):
        CluStream().over(10)
    for name, query in (("horizon", (0, 0)), ("ago", (5, -1))):
        with pytest.raises(ValueError, match=name):
            CluStream().partial_fit([[0.0]]).over(*query)


def test_the_present_leaves_out_what_has_drifted_away():
    points = np.random.default_rng(0).normal(size=(5000, 2)) + np.arange(5000)[:, None] / 100
    model = CluStream().partial_fit(points)
    assert model.micro_clusters_.centers.min() > 40
    assert len(model.over(np.inf).micro_clusters_.ids) == 1000


@pytest.mark.parametrize("seed", range(5))
def test_clusters_born_together_stay_apart(seed):
    rng = np.random.default_rng(seed)
    sites = np.r_[rng.integers(2, size=4000), rng.integers(2, 5, size=1000)]
    model = CluStream().partial_fit(rng.normal(size=(5000, 2)) + 20 * sites[:, None])
    assert model.micro_clusters_.radii.max() < 2
