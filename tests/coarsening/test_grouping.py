import numpy as np
import pytest

from chameleon import Chameleon
from chameleon.coarsening.grouping import Grouping
from tests.reference import random_graph


def test_levels_keep_the_mass_and_reach_the_size():
    graph, _ = random_graph(0, n=2000, k=10)
    levels = Grouping(min_size=10).coarsen(graph, 1, None)
    assert [level.graph.vertex_weights.sum() for level in levels] == pytest.approx(
        [2000] * len(levels)
    )
    assert np.quantile(levels[-1].graph.vertex_weights, 0.02) >= 10


def test_stops_before_too_few_vertices_are_left():
    graph, _ = random_graph(0, n=2000, k=10)
    assert Grouping(min_size=500).coarsen(graph, 100, None)[-1].graph.n_vertices >= 100


def test_a_small_distant_group_keeps_its_own_part():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(size=(20, 2)) * 0.1 + 30, rng.normal(size=(3000, 2))])
    parts = Chameleon(coarsening=Grouping(min_size=100)).fit(points).parts_
    assert not set(parts[:20]) & set(parts[20:])


def sphere_around_a_point():
    points = np.random.default_rng(0).normal(size=(3000, 200))
    return np.vstack([np.zeros(200), points / np.linalg.norm(points, axis=1, keepdims=True)])


@pytest.mark.parametrize(
    "points",
    [
        np.indices((60, 50)).reshape(2, -1).T,
        np.arange(3000)[:, None],
        np.arange(3000)[:, None] ** 2,
        sphere_around_a_point(),
    ],
    ids=["grid", "even line", "widening line", "hub"],
)
def test_ties_chains_and_hubs_still_coarsen(points):
    assert 9 <= Chameleon().fit(points).parts_.max() + 1 < 600
