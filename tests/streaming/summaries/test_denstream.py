import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from streaming import DenStream
from streaming.summaries import locator as search
from streaming.summaries.store import FREE, close_slot, new_store, open_slot
from tests.streaming.summaries.reference import denstream

seeds = st.integers(0, 10_000)


@settings(max_examples=8)
@given(seeds, st.sampled_from(["euclidean", "manhattan"]), st.floats(1.1, 4), st.integers(1, 3))
def test_agrees_with_the_plain_reference(seed, metric, least, width):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(250, width)) + np.linspace(0, 3, 250)[:, None]
    times = np.cumsum(rng.exponential(size=250) * (rng.random(250) < 0.8))
    model = DenStream(epsilon=0.3, half_life=30, potential_weight=least, metric=metric)
    model.partial_fit(points, timestamps=times)
    groups = denstream(points, times, 0.3, 30, least, 1 if metric == "manhattan" else 2)
    for found, potential in ((model.micro_clusters_, True), (model.outliers_, False)):
        expected = [g for g in groups if g.potential == potential]
        assert found.ids.tolist() == [g.id for g in expected]
        for at, group in enumerate(expected):
            measured = found.weights[at], *found.centers[at], found.radii[at]
            np.testing.assert_allclose(measured, np.hstack(group.measure(times[-1], 30)), atol=1e-9)


@settings(max_examples=6)
@given(seeds, st.sampled_from(["euclidean", "manhattan"]), st.integers(1, 5), st.booleans())
def test_search_is_exact_while_centres_come_move_and_go(seed, metric, width, tied):
    rng, store = np.random.default_rng(seed), new_store(150, width)
    locator = search.new_locator(store, metric)
    for step in range(1200):
        store.centres[150] = (
            rng.integers(4, size=width) if tied else rng.normal(step / 100, 1, width)
        )
        live, kind, action = np.flatnonzero(store.ids != FREE), step % 2, rng.random()
        mine = live[locator.kinds[live] == kind]
        distances = cdist(
            store.centres[150:], store.centres[mine], metric.replace("manhattan", "cityblock")
        )
        assert search.nearest(locator, store, 150, kind) == (
            mine[distances.argmin()] if len(mine) else -1
        )
        if action < 0.5 and len(live) < 150:
            search.add(locator, store, open_slot(store, 150), kind)
        elif len(live) and action < 0.7:
            search.remove(locator, slot := rng.choice(live))
            close_slot(store, slot)
        elif len(live):
            store.centres[slot := rng.choice(live)] = store.centres[150]
            search.moved(locator, store, slot)


def test_fades_before_adding():
    model = DenStream(epsilon=1, half_life=10).partial_fit(np.ones((100, 2)), timestamps=0)
    model.partial_fit([[1, 1]], timestamps=[20])
    assert model.micro_clusters_.weights.tolist() == [26]


@pytest.mark.parametrize("epsilon", [1e-9, "auto"])
def test_at_the_bound_it_coarsens_and_loses_no_weight(epsilon):
    points = np.random.default_rng(0).random((20_000, 3))
    model = DenStream(epsilon=epsilon, half_life=np.inf, max_micro_clusters=200).partial_fit(points)
    both = model.micro_clusters_, model.outliers_
    assert 50 < sum(len(kind.ids) for kind in both) <= 200
    assert sum(kind.weights.sum() for kind in both) == pytest.approx(20_000)
    np.testing.assert_allclose(
        sum(kind.weights @ kind.centers for kind in both), points.sum(axis=0)
    )


def test_a_fixed_epsilon_returns_after_a_flood():
    rng, model = (
        np.random.default_rng(0),
        DenStream(epsilon=0.01, half_life=200, max_micro_clusters=50),
    )
    assert model.partial_fit(rng.random((2000, 2))).epsilon_ > 0.01
    assert model.partial_fit(np.zeros((10_000, 2))).epsilon_ == 0.01


def test_automatic_epsilon_follows_the_unit():
    points = np.random.default_rng(0).normal(size=(3000, 2))
    plain, scaled = (DenStream().partial_fit(points * unit) for unit in (1, 2.0**-40))
    assert scaled.epsilon_ == plain.epsilon_ * 2.0**-40
    assert np.array_equal(scaled.micro_clusters_.weights, plain.micro_clusters_.weights)
    assert plain.partial_fit(np.tile(points, (3, 1)) * 1e-4).epsilon_ < 1e-4


def test_automatic_half_life_follows_the_drift():
    noise, steps = np.random.default_rng(0).normal(size=(20_000, 2)), np.arange(20_000)[:, None]
    steady, slow, fast = (
        DenStream().partial_fit(noise + speed * steps) for speed in (0, 1e-4, 2e-3)
    )
    assert steady.half_life_ > 2 * slow.half_life_ > 10 * fast.half_life_
    steady.partial_fit(noise[:3000] + 50)
    old = steady.micro_clusters_.centers[:, 0] < 25
    assert steady.micro_clusters_.weights[old].sum() < 0.05 * steady.micro_clusters_.weights.sum()


@pytest.mark.parametrize("position", [0, 1, 500])
def test_a_wild_value_does_not_set_the_scale(position):
    points = np.random.default_rng(0).normal(size=(1500, 2)) + 12 * (np.arange(1500) % 3)[:, None]
    model = DenStream().partial_fit(np.insert(points, position, 1e36, axis=0))
    assert model.epsilon_ < 0.5 and model.n_clusters_ == 3
