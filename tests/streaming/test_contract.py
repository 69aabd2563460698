"""What every summary promises, with the inputs that have broken other packages."""

import pickle
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import streaming
from chameleon import Chameleon
from streaming.base import NothingDenseWarning
from streaming.checkpoint import CheckpointError
from tests.streaming.manual import ManualModel

POINTS, TRUTH = make_blobs(4000, centers=[(0, 0), (12, 0), (0, 12)], random_state=0)
DRIFTING = POINTS + np.linspace(0, 8, len(POINTS))[:, None]


@pytest.fixture(
    params=[streaming.DenStream, streaming.CluStream, streaming.ClusTree, ManualModel()],
    ids=lambda each: each.__name__,
)
def summary(request):
    return request.param


def assert_same(a, b):
    for ours, theirs in zip(a.micro_clusters_, b.micro_clusters_, strict=True):
        assert np.array_equal(ours, theirs)


class Counting(KMeans):
    fits = 0

    def fit(self, X, y=None, sample_weight=None):
        Counting.fits += 1
        return super().fit(X, sample_weight=sample_weight)


def test_finds_the_blobs(summary):
    model = summary().partial_fit(POINTS[:3000])
    assert adjusted_rand_score(TRUTH[3000:], model.predict(POINTS[3000:])) == 1
    assert model.n_clusters_ == 3
    assert adjusted_rand_score(TRUTH, model.fit_predict(POINTS)) == 1 and model.n_seen_ == 4000


@pytest.mark.parametrize("timed", [False, True])
def test_batching_changes_nothing(summary, timed):
    times = np.cumsum(np.random.default_rng(0).integers(3, size=len(POINTS))) if timed else None
    whole, pieces, singly = summary().partial_fit(DRIFTING, timestamps=times), summary(), summary()
    for rows in np.split(np.arange(len(POINTS)), [1, 7, 199, 200, 640, 641, 2999]):
        pieces.partial_fit(DRIFTING[rows], timestamps=times[rows] if timed else None)
    for at, (x, y) in enumerate(DRIFTING):
        singly.learn_one(
            {"x": x, "y": y} if at % 2 == 0 else {"y": y, "x": x}, times[at] if timed else None
        )
    assert_same(whole, pieces)
    assert_same(whole, singly)


def test_far_off_coordinates_keep_their_radii(summary):
    points = np.round(POINTS[:1500] * 0.1 * 2**20) / 2**20
    near, far = (summary().partial_fit(points + shift).micro_clusters_ for shift in (0, 1e8))
    assert np.average(far.radii, weights=far.weights) == pytest.approx(
        np.average(near.radii, weights=near.weights), rel=0.05
    )


def test_predicting_changes_nothing_and_reclusters_once(summary):
    asked, left_alone = summary(macro=Counting(3)), summary()
    Counting.fits = 0
    for batch in np.split(DRIFTING, 4):
        asked.partial_fit(batch)
        left_alone.partial_fit(batch)
        for _ in range(3):
            assert asked.predict_one(dict(enumerate(batch[0]))) == asked.predict(batch)[0]
    assert Counting.fits == 4 and not hasattr(asked.macro, "labels_")
    assert_same(asked, left_alone)


def test_a_new_macro_setting_takes_effect_at_once(summary):
    model = summary(macro=Chameleon()).partial_fit(POINTS)
    assert [model.set_params(macro__n_clusters=n).n_clusters_ for n in (None, 2, 7)] == [3, 2, 7]


def test_predicting_before_learning(summary):
    with pytest.warns(NothingDenseWarning, match="nothing has been learned"):
        assert summary().predict(POINTS[:2]).tolist() == [-1, -1]
    with pytest.warns(NothingDenseWarning):
        assert summary().predict_one({"x": 1.0}) == -1


def test_predicting_with_nothing_dense():
    with pytest.warns(NothingDenseWarning, match="no micro-cluster is dense"):
        assert streaming.DenStream(epsilon=1e-6).partial_fit(POINTS[:9]).predict(POINTS[:1]) == -1


@pytest.mark.filterwarnings("ignore::streaming.base.NothingDenseWarning")
@pytest.mark.parametrize("count", [None, 4])
@pytest.mark.parametrize("points", [POINTS[:40], np.ones((40, 2)), np.arange(40.0)[:, None] % 3])
def test_works_from_the_first_point_on(summary, points, count):
    model = summary(macro=Chameleon(count))
    for row in points:
        assert model.partial_fit([row]).predict([row])[0] >= -1
    assert model.n_clusters_ >= 1


def test_long_streams_and_long_pauses(summary):
    model, rng, seen_ids, sizes = summary(), np.random.default_rng(0), set(), []
    if "half_life" in model.get_params():
        model.set_params(half_life=300)
    for era in range(12):
        model.partial_fit(
            rng.normal(100 * era, 1, (6000, 2)), timestamps=era * 1e12 + np.arange(6000)
        )
        micro = model.micro_clusters_
        assert all(np.isfinite(values).all() for values in micro)
        here = set(micro.ids[np.abs(micro.centers[:, 0] - 100 * era) < 20].tolist())
        assert here and not here & seen_ids
        seen_ids |= here
        sizes.append(sum(array.nbytes for array in model.state_.summary.arrays().values()))
    assert sizes[-1] < 2 * sizes[3]


@pytest.mark.parametrize(
    ("row", "named"),
    [
        ({"x": 1}, "'y' is missing"),
        ({"x": 1, "y": 2, "z": 3}, "'z' is new"),
        ({"x": 1, "y": "tall"}, "'y'"),
        ({"x": np.nan, "y": 1}, "'x'"),
    ],
)
def test_bad_dicts_name_the_key(summary, row, named):
    model = summary()
    model.learn_one({"x": 0, "y": 0})
    for method in (model.learn_one, model.predict_one):
        with pytest.raises(ValueError, match=named):
            method(row)
    assert model.n_seen_ == 1


def test_frames_are_read_by_name(summary):
    frame = pd.DataFrame(POINTS, columns=["x", "y"])
    model = summary().partial_fit(frame[:2000]).partial_fit(frame[2000:][["y", "x"]])
    assert_same(model, summary().partial_fit(POINTS))


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
def test_a_bad_row_leaves_the_model_as_it_was(summary, value):
    model, clean = (
        summary().partial_fit(POINTS[:500], timestamps=np.arange(500)) for _ in range(2)
    )
    batch, times = POINTS[500:1500].copy(), np.arange(500.0, 1500)
    batch[700, 1] = value
    with pytest.raises(ValueError, match="row 700"):
        model.partial_fit(batch, timestamps=times)
    with pytest.raises(ValueError, match="timestamp of row 700"):
        model.partial_fit(POINTS[500:1500], timestamps=batch[:, 1])
    with pytest.raises(ValueError, match="began with numeric timestamps"):
        model.partial_fit(POINTS[500:1500])
    assert_same(*(m.partial_fit(POINTS[500:1500], timestamps=times) for m in (model, clean)))


def test_late_points_count_as_arriving_now(summary):
    times = np.arange(1000.0) + np.random.default_rng(0).integers(-50, 50, 1000)
    settings = {"half_life": 200} if "half_life" in summary().get_params() else {}
    late, ordered = (
        summary(**settings).partial_fit(POINTS[:1000], timestamps=t)
        for t in (times, np.maximum.accumulate(times))
    )
    assert_same(late, ordered)


def test_datetimes_in_any_form():
    index = pd.date_range("2024-03-31", periods=300, freq="min", tz="Europe/Athens")
    forms = [
        index,
        pd.Series(index),
        index.tz_convert(None).to_numpy("datetime64[ns]"),
        [stamp.to_pydatetime().astimezone(timezone(timedelta(hours=-5))) for stamp in index],
    ]
    numeric = streaming.DenStream(half_life=3600).partial_fit(
        POINTS[:300], timestamps=60 * np.arange(300)
    )
    for stamps in forms:
        model = streaming.DenStream(half_life=timedelta(hours=1))
        assert_same(model.partial_fit(POINTS[:300], timestamps=stamps), numeric)
    model.learn_one({0: 1.0, 1: 2.0}, datetime(2024, 4, 1, tzinfo=UTC))
    with pytest.raises(ValueError, match="needs datetimes"):
        streaming.DenStream(half_life=timedelta(hours=1)).partial_fit(POINTS)


def test_points_and_micro_clusters_expose_their_clusters(summary):
    model = summary().partial_fit(POINTS)
    micro, labels = model.micro_clusters_, model.micro_labels_
    for metric, order in (
        ("euclidean", 2),
        ("manhattan", 1),
        (lambda a, b: np.abs(a - b).max(), np.inf),
    ):
        nearest = np.linalg.norm(POINTS[:20, None] - micro.centers, order, axis=2).argmin(axis=1)
        micro_ids, cluster_ids = model.assign(POINTS[:20], metric)
        assert np.array_equal(micro_ids, micro.ids[nearest])
        assert np.array_equal(cluster_ids, labels[nearest])


def test_shards_merge(summary):
    shards = [summary().partial_fit(POINTS[side]) for side in (POINTS[:, 0] < 0, POINTS[:, 0] >= 0)]
    before = [pickle.loads(pickle.dumps(shard)) for shard in shards]
    merged = shards[0].merge(shards[1], summary())
    assert adjusted_rand_score(TRUTH, merged.predict(POINTS)) == 1 and merged.n_seen_ == 4000
    assert merged.micro_clusters_.weights.sum() == pytest.approx(
        sum(s.micro_clusters_.weights.sum() for s in shards), rel=0.05
    )
    assert len(set(merged.micro_clusters_.ids)) == len(merged.micro_clusters_.ids)
    for shard, copy in zip(shards, before, strict=True):
        assert_same(shard, copy)
    assert merged.partial_fit(POINTS).n_clusters_ == 3
    with pytest.raises(ValueError, match="settings differ"):
        merged.merge(summary(metric="manhattan").partial_fit(POINTS))


def test_settings_are_checked_and_stay_fixed(summary):
    with pytest.raises(ValueError, match="metric"):
        summary(metric="cosine").partial_fit(POINTS)
    model = clone(summary()).partial_fit(POINTS[:10])
    with pytest.raises(ValueError, match="metric cannot change"):
        model.set_params(metric="manhattan").partial_fit(POINTS)


@pytest.mark.parametrize("stop", [0, 1, 1234])
@pytest.mark.parametrize("macro", [None, Chameleon(3, noise=True), KMeans(3, random_state=0)])
@pytest.mark.filterwarnings("ignore::streaming.base.NothingDenseWarning")
def test_a_resumed_run_equals_an_unbroken_one(summary, stop, macro, tmp_path):
    unbroken = summary(macro=macro)
    for x, y in DRIFTING[:stop]:
        unbroken.learn_one({"x": x, ("y", 1): y})
    unbroken.predict(POINTS)
    unbroken.save(tmp_path / "state")
    resumed = summary.load(tmp_path / "state")
    for batch in np.array_split(DRIFTING[stop:], 2):
        assert np.array_equal(
            *(model.partial_fit(batch).predict(batch) for model in (unbroken, resumed))
        )
    assert_same(unbroken, resumed)
    assert unbroken.events_ == resumed.events_ and repr(unbroken) == repr(resumed)


def test_a_damaged_checkpoint_is_never_misread(summary, tmp_path):
    model, path, rng = (
        summary().partial_fit(POINTS[:300]),
        tmp_path / "state",
        np.random.default_rng(0),
    )
    model.save(path)
    whole = path.read_bytes()
    for damaged in (b"", b"x,y\n", whole[: len(whole) // 2], whole[:-1], pickle.dumps(model)):
        path.write_bytes(damaged)
        with pytest.raises(CheckpointError, match="damaged"):
            summary.load(path)
    for at in rng.integers(len(whole), size=40):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1 :])
        try:
            assert_same(summary.load(path), model)
        except CheckpointError as error:
            assert "damaged" in str(error)


def test_a_custom_macro_step_is_passed_to_load(summary, tmp_path):
    summary(macro=Counting(3)).partial_fit(POINTS).save(tmp_path / "state")
    with pytest.raises(CheckpointError, match="custom Counting"):
        summary.load(tmp_path / "state")
    assert summary.load(tmp_path / "state", macro=Counting(3)).n_clusters_ == 3


def test_in_a_scikit_learn_pipeline(summary):
    pipeline = make_pipeline(StandardScaler(), summary()).fit(POINTS)
    assert adjusted_rand_score(TRUTH, pipeline.predict(POINTS)) == 1


def test_a_fit_starts_anew_and_a_failed_one_changes_nothing(summary):
    model = summary(macro=KMeans(3)).partial_fit(np.eye(3)).fit(POINTS)
    before = dict(vars(model))
    with pytest.raises(ValueError, match="n_init"):
        model.set_params(macro__n_init=-1).fit(DRIFTING)
    assert all(vars(model)[name] is value for name, value in before.items())
    assert_same(model, summary().partial_fit(POINTS))
    with pytest.raises(ValueError, match="no rows"):
        model.fit(POINTS[:0])


def test_in_a_river_pipeline(summary):
    pytest.importorskip("river")
    from river import metrics, preprocessing

    model, score = preprocessing.StandardScaler() | summary(), metrics.AdjustedRand()
    for at, ((x, y), label) in enumerate(zip(POINTS[:2500], TRUTH, strict=False)):
        if at > 1500:
            score.update(label, model.predict_one({"x": x, "y": y}))
        model.learn_one({"x": x, "y": y})
    assert score.get() > 0.95
    assert model.clone(include_attributes=True)[-1].n_seen_ == 2500
    fresh = model.clone({summary.__name__: {"metric": "manhattan"}})[-1]
    assert (fresh.metric, fresh.n_seen_) == ("manhattan", 0)


def test_the_first_frame_names_the_columns(summary):
    frame = pd.DataFrame(POINTS, columns=["x", "y"])
    model = summary().partial_fit(POINTS).partial_fit(frame)
    assert np.array_equal(model.predict(frame[["y", "x"]]), model.predict(POINTS))
    with pytest.raises(ValueError, match="same name"):
        model.partial_fit(frame[["x", "x"]])


def test_the_default_macro_step_takes_settings_and_is_not_shared(summary):
    model = summary().partial_fit(POINTS).set_params(macro__n_clusters=4)
    model.merge(summary().partial_fit(POINTS)).set_params(macro__n_clusters=2)
    assert model.n_clusters_ == 4


def test_two_constant_places_are_two_clusters(summary):
    assert summary().partial_fit(1000.0 * (np.arange(3000) % 2)[:, None]).n_clusters_ == 2
