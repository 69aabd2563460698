from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chameleon.refinement import METHODS, FiducciaMattheyses, KernighanLin
from tests.bare_graphs import awkward_graphs, bare_graph, from_networkx, twin
from tests.reference import random_graph, random_parts

NAMES = ["kl", "boundary_kl", "fm", "boundary_fm"]


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=80)
@given(
    graph=awkward_graphs(most=60),
    count=st.sampled_from([2, 2, 1, 3, 20]),
    slack=st.sampled_from([0.8, 1.0, 1.3, np.inf]),
)
def test_never_worsens_the_cut_empties_a_part_or_breaks_the_limit(name, graph, count, slack):
    parts = random_parts(0, graph.n_vertices, min(count, graph.n_vertices))
    given_parts, loads = parts.copy(), np.bincount(parts, graph.vertex_weights)
    refined = METHODS[name].refine(graph, parts, slack * loads.max())
    assert np.array_equal(parts, given_parts)
    assert graph.cut_weight(refined) <= graph.cut_weight(parts)
    assert set(refined) == set(parts)
    limits = np.maximum(loads, slack * loads.max()) * (1 + 1e-12)
    assert (np.bincount(refined, graph.vertex_weights) <= limits).all()
    if "kl" in name:
        assert np.array_equal(np.bincount(refined), np.bincount(parts))


@given(awkward_graphs(fewest=4, most=14, even_vertices=True))
def test_kl_leaves_no_swap_that_helps(graph):
    sides = random_parts(0, graph.n_vertices, 2)
    sides, peer = KernighanLin(passes=100).refine(graph, sides, np.inf), twin(graph)
    first, second = (set(np.flatnonzero(sides == side)) for side in (0, 1))
    lowest = min(
        nx.cut_size(peer, first ^ {*swap}, weight="weight") for swap in product(first, second)
    )
    assert lowest >= graph.cut_weight(sides) - 1e-9


@pytest.mark.parametrize("boundary", [False, True])
@given(graph=awkward_graphs(fewest=4, most=30))
def test_fm_leaves_no_move_that_helps(boundary, graph):
    sides = random_parts(0, graph.n_vertices, 2)
    sides = FiducciaMattheyses(boundary, passes=100).refine(graph, sides, 1e30)
    if np.bincount(sides).min() > 1:
        cuts = [graph.cut_weight(sides ^ flip) for flip in np.eye(graph.n_vertices, dtype=int)]
        assert min(cuts) >= graph.cut_weight(sides) - 1e-9


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("scale", [1, 1e-20])
@pytest.mark.parametrize("count", [2, 4])
def test_finds_cliques_from_a_random_split_with_no_slack(name, scale, count):
    ring = bare_graph(from_networkx(nx.ring_of_cliques(count, 8)).to_scipy() * scale)
    parts = np.random.default_rng(0).permutation(8 * count) % count
    for _ in range(count - 1):
        parts = METHODS[name].refine(ring, parts, 8)
    assert (parts.reshape(count, 8) == parts[::8, None]).all()


def test_kl_cuts_about_as_well_as_networkx():
    ours = theirs = 0
    for seed in range(8):
        graph, _ = random_graph(seed, n=200)
        start = np.random.default_rng(seed).permutation(200) % 2
        halves = [set(np.flatnonzero(start == side).tolist()) for side in (0, 1)]
        peer = twin(graph)
        halves = nx.community.kernighan_lin_bisection(peer, halves)
        theirs += nx.cut_size(peer, *halves, weight="weight")
        ours += graph.cut_weight(METHODS["kl"].refine(graph, start, 100))
    assert ours < 1.2 * theirs
