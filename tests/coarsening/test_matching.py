import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chameleon.coarsening import METHODS
from tests.bare_graphs import awkward_graphs, from_networkx
from tests.reference import random_graph

MATCHINGS = ["random", "heavy_edge", "light_edge"]


@pytest.mark.parametrize("name", MATCHINGS)
@given(graph=awkward_graphs(), fewest=st.integers(1, 40))
def test_levels_join_neighbours_in_pairs_and_keep_cuts(name, graph, fewest):
    rng = np.random.default_rng(0)
    for groups, coarse in type(METHODS[name])(n_groups=1).coarsen(graph, fewest, rng):
        assert fewest <= coarse.n_vertices < graph.n_vertices
        assert set(np.bincount(groups)) <= {1, 2}
        edges = graph.to_scipy().toarray()
        for group in np.flatnonzero(np.bincount(groups) == 2):
            assert edges[tuple(np.flatnonzero(groups == group))] > 0
        sides = rng.integers(2, size=coarse.n_vertices)
        assert coarse.cut_weight(sides) == pytest.approx(graph.cut_weight(sides[groups]), 1e-5, 0)
        graph = coarse


def test_heavy_edges_hide_the_most_weight_and_light_edges_the_least():
    graph, _ = random_graph(0, n=500)
    heavy, random, light = (
        METHODS[name].coarsen(graph, 1, np.random.default_rng(0))[0].graph.weights.sum()
        for name in ("heavy_edge", "random", "light_edge")
    )
    assert heavy < random < light


def test_a_star_does_not_get_a_level_for_every_leaf():
    star = from_networkx(nx.star_graph(500))
    assert len(METHODS["heavy_edge"].coarsen(star, 2, np.random.default_rng(0))) == 1
