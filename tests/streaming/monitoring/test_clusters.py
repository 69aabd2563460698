"""Streams with an obvious answer, and what a monitor is told about them."""

import warnings

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score

from chameleon import Chameleon
from streaming import DenStream, plot
from streaming.monitoring.resolution import ResolutionWarning


def blobs(labels, columns=2, gap=20, seed=0):
    side = int(np.ceil((labels.max() + 1) ** 0.5))
    points = np.random.default_rng(seed).normal(size=(len(labels), columns))
    points[:, :2] += gap * np.column_stack(np.divmod(labels, side))
    return points


def drawn(count, size):
    return np.random.default_rng(1).integers(count, size=size)


@pytest.mark.parametrize("columns", [2, 20])
def test_a_steady_stream_keeps_its_ids_and_reports_nothing(summary, columns):
    truth, model = drawn(3, 16_000), summary()
    batches = np.split(blobs(truth, columns), 8)
    found = np.concatenate([model.partial_fit(batch).predict(batch) for batch in batches])
    assert adjusted_rand_score(truth, found) == 1
    assert [event.time for event in model.events_] == [2000] * 3


def test_a_new_cluster_is_reported_at_once(summary):
    truth = np.r_[drawn(2, 6000), drawn(3, 200)]
    points = blobs(truth, 6)
    model = summary().partial_fit(points[:6000])
    assert model.n_clusters_ == 2
    assert model.partial_fit(points[6000:]).events_[-1][:2] == (6200, "birth")


def test_many_small_clusters():
    truth = drawn(500, 80_000)
    points = blobs(truth)
    with warnings.catch_warnings(action="error"):
        assert adjusted_rand_score(truth, DenStream().partial_fit(points).predict(points)) > 0.99


def test_a_bound_that_hides_clusters_is_named():
    model = DenStream(max_micro_clusters=200).partial_fit(blobs(drawn(1000, 20_000)))
    with pytest.warns(ResolutionWarning, match="max_micro_clusters=200"):
        assert model.n_clusters_ < 1000 and model.at_bound_
    assert not DenStream().partial_fit(blobs(drawn(3, 1000))).at_bound_


def test_a_rare_far_cluster_is_kept_and_a_lone_row_is_not():
    truth = drawn(2, 50_000)
    truth[::800] = 2
    points = blobs(truth, gap=30)
    model = DenStream().partial_fit(points).partial_fit([[-500, -500]])
    assert adjusted_rand_score(truth, model.predict(points)) == 1
    assert [-500, -500] in model.outliers_.centers.tolist()


@pytest.mark.parametrize("timed", [False, True])
def test_rows_sorted_by_class_are_labelled_as_they_arrive(summary, timed):
    truth = np.arange(4).repeat(2500)
    fades = timed and "half_life" in summary().get_params()
    model, times = summary(half_life=5) if fades else summary(), np.arange(len(truth)) / 100
    found = model.fit_predict(blobs(truth), timestamps=times if timed else None)
    assert adjusted_rand_score(truth, found) > 0.97
    assert {event.kind for event in model.events_} == {"birth", "death"}


def test_bursts_that_recur_are_not_forgotten():
    truth = drawn(4, 80).repeat(300)
    found = (model := DenStream()).fit_predict(blobs(truth))
    assert model.half_life_ == 20_000
    assert adjusted_rand_score(truth[8000:], found[8000:]) == 1


def test_a_flood_of_equal_rows_does_not_make_its_variants_noise():
    rng, truth = np.random.default_rng(0), drawn(10, 20_000) > 0
    points = rng.normal(size=(len(truth), 5))
    points[truth] = 50
    points[truth, 0] += rng.geometric(0.02, truth.sum()) % 8 * (rng.random(truth.sum()) < 0.05)
    found = DenStream(Chameleon(noise=True)).fit_predict(points)
    assert np.mean(found[truth] < 0) < 0.005


def test_a_close_call_does_not_flicker(monkeypatch):
    def changes():
        model = DenStream()
        for batch in np.split(blobs(drawn(9, 8000), gap=3.4), 20):
            model.partial_fit(batch).predict(batch[:1])
        return sum(event.time > 2000 for event in model.events_)

    steadied = changes()
    monkeypatch.setattr("streaming.macro.steady_cut._INERTIA", 0)
    assert 2 * steadied < changes()


def test_describe_gives_centres_and_spreads_under_the_columns_names(summary):
    truth = (drawn(4, 6000) == 0).astype(int)
    frame = pd.DataFrame(blobs(truth) * [1, 2] + [0, 100], columns=["age", "mass"])
    times = pd.date_range("2024-01-01", periods=len(frame), freq="s")
    model = summary().partial_fit(frame, timestamps=times)
    table = model.describe()
    assert np.allclose(table[["age", "mass"]], frame.groupby(truth).mean(), atol=0.1)
    assert np.allclose(table[["age_spread", "mass_spread"]], [1, 2], rtol=0.1)
    assert np.allclose(table.share, [0.75, 0.25], atol=0.03)
    assert (table.growth.abs() < 0.15).all()
    assert (table.cluster_age <= times[-1] - times[0]).all()
    assert model.centers == table[["age", "mass"]].to_dict("index")


def test_describe_tells_the_young_and_growing_from_the_old_and_fading():
    truth = np.r_[drawn(2, 6000), 2 * drawn(2, 1000)]
    model = DenStream(half_life=3000)
    for batch in np.split(points := blobs(truth), 7):
        model.partial_fit(batch).predict(batch)
    ids = model.predict([points[truth == each].mean(axis=0) for each in range(3)])
    steady, fading, young = (model.describe().loc[each] for each in ids)
    assert fading.growth < -0.9 and abs(steady.growth) < 0.2 and young.growth > 1
    assert 800 < young.age <= 1000 and 6800 < steady.age <= 7000


def test_the_timeline_draws_every_cluster_and_event(tmp_path):
    model = DenStream()
    model.fit(blobs(np.arange(3).repeat(1500)))
    model.save(tmp_path / "state")
    pd.testing.assert_frame_equal(DenStream.load(tmp_path / "state").history_, model.history_)
    ax = plot.timeline(model, Figure().subplots())
    assert len(ax.collections) == 3
    assert [line.get_marker() for line in ax.lines] == ["o", "o", "X", "o", "X"]


def test_the_history_is_bounded_and_spans_the_stream(monkeypatch):
    monkeypatch.setattr("streaming.macro.ledger._MOST_STEPS", 6)
    model = DenStream()
    for batch in np.split(blobs(drawn(2, 1500)), 15):
        model.partial_fit(batch).predict(batch[:1])
    times = model.history_.time.unique()
    assert len(times) == 6 and times[0] == 100 and times[-1] == 1500 and np.diff(times).max() < 500
