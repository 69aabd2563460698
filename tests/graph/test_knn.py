import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import sparse

from chameleon import Chameleon
from chameleon.graph.gaps import end_lists_at_gaps
from chameleon.graph.groups import compact, contract, linked_groups
from chameleon.graph.search import build_index
from tests.reference import random_graph, random_parts, union_weights

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(2, 150), st.integers(1, 12), st.integers(1, 4))
def test_graph_is_the_reference_plus_a_tree_of_bridges(seed, n, k, columns):
    graph, points = random_graph(seed, n, k, columns)
    lists = build_index(points).neighbors(min(k, n - 1))
    assume(end_lists_at_gaps(lists, np.ones(n))[0] is lists)
    expected, found = union_weights(points, min(k, n - 1)), graph.to_scipy().toarray()
    assert np.array_equal(found, found.T)
    np.testing.assert_allclose(found[expected > 0], expected[expected > 0], rtol=1e-3, atol=1e-19)
    components = nx.number_connected_components(nx.from_numpy_array(expected))
    assert np.count_nonzero(found[expected == 0]) == 2 * (components - 1)
    assert nx.is_connected(nx.from_numpy_array(found))


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_intrinsic_dimension_ignores_the_embedding(dimension):
    rng = np.random.default_rng(0)
    points = rng.random((5000, dimension)) @ np.linalg.qr(rng.normal(size=(7, 7)))[0][:dimension]
    assert Chameleon(1).fit(points).graph_.geometry.dimension == pytest.approx(dimension, rel=0.12)


@given(seeds, st.integers(1, 40))
def test_contraction_sums_weights(seed, count):
    graph, _ = random_graph(seed, weighted=True)
    groups = random_parts(seed, graph.n_vertices, count)
    member = np.eye(count)[groups]
    expected = member.T @ graph.to_scipy().toarray() @ member
    np.fill_diagonal(expected, 0)
    coarse = contract(graph, groups)
    np.testing.assert_allclose(coarse.to_scipy().toarray(), expected, rtol=1e-5)
    np.testing.assert_allclose(coarse.vertex_weights, graph.vertex_weights @ member)
    assert graph.cut_weight(groups) == pytest.approx(expected.sum() / 2)


@given(seeds, st.integers(1, 60), st.integers(1, 3))
def test_linked_groups_are_the_connected_components(seed, n, width):
    links = np.random.default_rng(seed).integers(-2 * n, n, (n, width)).astype(np.int32)
    oracle = nx.empty_graph(n)
    oracle.add_edges_from((v, other) for v, row in enumerate(links) for other in row if other >= 0)
    expected = np.empty(n, int)
    for number, members in enumerate(sorted(nx.connected_components(oracle), key=min)):
        expected[list(members)] = number
    assert np.array_equal(linked_groups(links), expected)


def test_compact_keeps_the_order():
    assert compact(np.array([7, 2, 7, 4])).tolist() == [2, 0, 2, 1]


def test_linked_groups_join_across_the_ranges_of_threads():
    n = 50_000
    links = np.random.default_rng(0).integers(-2 * n, n, (n, 2), np.int32).clip(-1)
    sources, columns = np.nonzero(links >= 0)
    ties = sparse.csr_array((np.ones(len(sources)), (sources, links[sources, columns])), (n, n))
    expected = sparse.csgraph.connected_components(ties, directed=False)[1]
    assert np.array_equal(linked_groups(links), expected)
