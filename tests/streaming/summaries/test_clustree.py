"""ClusTree's invariants, under every kind of budget."""

import numpy as np
import pytest

from streaming import ClusTree
from streaming.summaries.clustree_nodes import NONE, ROOT
from streaming.summaries.store import SCATTER, WEIGHT, faded_moments, live_slots

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(3000, 2)) + np.linspace(0, 20, 3000)[:, None]
BUDGETS = RNG.integers(1, 7, len(POINTS))


def sums(model, slots):
    """The weight, linear sums and sum of squares of some slots together."""
    moments = faded_moments(
        model.state_.summary.store, np.array(slots), model.state_.timeline.clock
    )
    weights, centres = moments[:, WEIGHT], model.state_.summary.store.centres[slots]
    squares = moments[:, SCATTER].sum() + weights @ (centres**2).sum(axis=1)
    return np.r_[weights.sum(), weights @ centres, squares]


def checked_levels(model):
    """Check the whole tree, and return each level's entries and buffers."""
    tree, nodes, levels = model.state_.summary.tree, [model.state_.summary.tree.state[ROOT]], []
    for level in range(model.height_):
        assert all(1 <= tree.sizes[node] <= model.fanout for node in nodes)
        entries = [slot for node in nodes for slot in tree.entries[node, : tree.sizes[node]]]
        levels.append([*entries, *(b for b in tree.buffers[entries] if b != NONE)])
        nodes = tree.children[entries]
        if level == model.height_ - 1:
            assert (nodes == NONE).all() and levels[-1] == entries
            break
        for entry, node in zip(entries, nodes, strict=True):
            parts = [*tree.entries[node, : tree.sizes[node]], tree.buffers[entry]]
            assert np.allclose(sums(model, [entry]), sums(model, [p for p in parts if p != NONE]))
    assert sorted(np.concatenate(levels)) == sorted(live_slots(model.state_.summary.store))
    assert model.height_ <= model.max_height
    return levels


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("half_life", [30, np.inf])
@pytest.mark.parametrize(("fanout", "height"), [(2, 5), (3, 3), (4, 1), (7, 2)])
def test_the_tree_stays_balanced_and_sums_up(fanout, height, half_life, metric):
    model = ClusTree(half_life=half_life, fanout=fanout, max_height=height, metric=metric)
    for rows in np.array_split(np.arange(len(POINTS)), 12):
        checked_levels(model.partial_fit(POINTS[rows], budget=BUDGETS[rows]))
    assert model.height_ == height
    checked_levels(model.merge(model))


@pytest.mark.parametrize("half_life", [5000, np.inf])
def test_weight_is_conserved(half_life):
    model = ClusTree(half_life=half_life, fanout=3, max_height=4)
    micro = model.partial_fit(POINTS, budget=BUDGETS).micro_clusters_
    weights = 2.0 ** (-np.arange(len(POINTS))[::-1] / half_life)
    assert micro.weights.sum() == pytest.approx(weights.sum())
    assert micro.weights @ micro.centers == pytest.approx(weights @ POINTS)


@pytest.mark.parametrize("budget", [1, 2, 3])
def test_a_point_touches_nothing_below_its_budget(budget):
    model = ClusTree(fanout=3, max_height=4).partial_fit(POINTS, budget=BUDGETS)
    deeper = np.concatenate(checked_levels(model)[budget:])
    before = model.state_.summary.store.moments[deeper]
    checked_levels(model.partial_fit(POINTS[::-7], budget=budget))
    assert np.array_equal(model.state_.summary.store.moments[deeper], before)
    assert ClusTree(fanout=3, max_height=4, budget=budget).partial_fit(POINTS).height_ == budget


def test_later_points_carry_the_buffers_down():
    points = np.random.default_rng(1).normal(size=(3000, 2))
    model = ClusTree(half_life=np.inf, fanout=3).partial_fit(points[:500])
    leaves = checked_levels(model.partial_fit(points[500:1000], budget=1))[-1]
    assert sums(model, leaves)[0] == 500
    leaves = checked_levels(model.partial_fit(points[1000:]))[-1]
    assert sums(model, leaves)[0] == 3000


def test_a_stream_that_moves_on_regains_the_tree():
    points = np.random.default_rng(1).normal(size=(4000, 2))
    model = ClusTree(half_life=300, fanout=5).partial_fit(points)
    before = len(model.micro_clusters_.ids)
    micro = model.partial_fit(points + 1000).micro_clusters_
    assert (micro.centers > 900).all() and len(micro.ids) > 0.6 * before


def test_budgets_follow_their_rows_across_batches():
    whole, pieces = ClusTree(fanout=3).partial_fit(POINTS, budget=BUDGETS), ClusTree(fanout=3)
    for point, budget in zip(POINTS, BUDGETS, strict=True):
        if budget >= 3:
            pieces.learn_one(dict(enumerate(point)))
        else:
            pieces.partial_fit([point], budget=budget)
    assert np.array_equal(whole.micro_clusters_.centers, pieces.micro_clusters_.centers)


@pytest.mark.parametrize("budget", [0, 1.5, [1, 2], [1, 2, -1], "x", True])
def test_a_bad_budget_learns_nothing(budget):
    model = ClusTree().partial_fit(POINTS[:5])
    with pytest.raises(ValueError, match="budget"):
        model.partial_fit(POINTS[:3], budget=budget)
    assert model.n_seen_ == 5


@pytest.mark.parametrize(
    ("name", "value"), [("fanout", 1), ("max_height", 0), ("max_height", 10**9), ("budget", 0)]
)
def test_bad_settings(name, value):
    with pytest.raises(ValueError, match=name):
        ClusTree(**{name: value}).partial_fit(POINTS)
