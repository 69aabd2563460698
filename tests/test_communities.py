"""The default on given graphs, and its kernels."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from chameleon import Chameleon, cluster
from chameleon.cutting import persistent
from chameleon.graph import from_scipy, modularity
from chameleon.graph.components import components
from chameleon.metrics import ari


def planted(seed, count=6, each=60):
    network = nx.planted_partition_graph(count, each, 14 / each, 3 / (each * count), seed)
    return nx.to_scipy_sparse_array(network), np.arange(count).repeat(each)


@pytest.fixture(params=["small", "as if large"])
def size(request, monkeypatch):
    if request.param != "small":
        monkeypatch.setattr(modularity, "_MANY_EDGES", 100)
        monkeypatch.setattr(persistent, "_MOST_EDGES", 100)


def test_cliques_escape_the_resolution_limit(size):
    assert ari(np.arange(1000) // 5, cluster(nx.ring_of_cliques(200, 5))) == 1


@pytest.mark.parametrize("degree", [5, 20])
def test_a_random_graph_is_one_cluster_with_one_level(degree, size):
    network = nx.random_regular_graph(degree, 400, seed=0)
    model = Chameleon().fit(network)
    assert model.n_clusters_ == len(model.levels_) == 1


def test_lone_nodes_use_up_no_count_and_are_the_only_noise(size):
    ties, truth = planted(0)
    ties = sparse.block_diag([ties, sparse.csr_array((120, 120)), 1 - np.eye(2)])
    assert ari(truth, cluster(ties, 6, metric="adjacency")[:360]) == 1
    assert ari(truth, (labels := cluster(ties, metric="adjacency", noise=True))[:360]) == 1
    assert (labels[360:] == -1).all()


@pytest.mark.parametrize("count", [None, 5])
def test_results_follow_neither_the_order_nor_the_seed_nor_the_threads(count, size):
    ties = nx.to_scipy_sparse_array(nx.powerlaw_cluster_graph(500, 3, 0.8, seed=0))
    order, labels = (
        np.random.default_rng(0).permutation(500),
        cluster(ties, count, metric="adjacency"),
    )
    other = cluster(ties[order][:, order], count, metric="adjacency", random_state=1, n_jobs=1)
    assert labels.max() > 0 and ari(labels[order], other) == 1


@pytest.mark.parametrize("seed", range(3))
def test_with_no_count_each_cluster_is_connected(seed, size):
    network = nx.random_geometric_graph(400, 0.06, seed=seed)
    labels = cluster(network)
    groups = [np.flatnonzero(labels == each) for each in range(labels.max() + 1)]
    assert all(nx.is_connected(network.subgraph(each)) for each in groups)


def test_groups_of_communities_are_a_level():
    blocks = np.kron(np.eye(3), np.full((3, 3), 0.06)) + 0.6 * np.eye(9) + 0.002
    levels = Chameleon().fit(nx.stochastic_block_model([30] * 9, blocks, seed=0)).levels_
    assert [each.max() + 1 for each in levels] == [3, 9]


@pytest.mark.parametrize("seed", range(4))
def test_moves_leave_no_vertex_a_better_group(seed, size):
    ties, truth = planted(seed, 4, 25)
    graph, rng = from_scipy(ties), np.random.default_rng(seed)
    start = np.where(rng.random(100) < 0.3, rng.integers(4, size=100), truth)
    labels = modularity.raise_modularity(
        graph, modularity.volumes_of(graph), start, np.arange(100), 1
    )
    dense = ties.toarray()
    surplus = dense - np.outer(dense.sum(axis=0), dense.sum(axis=0)) / dense.sum()
    np.fill_diagonal(surplus, 0)
    assert np.array_equal((surplus @ np.eye(4)[labels]).argmax(axis=1), labels)


@pytest.mark.parametrize("seed", range(5))
def test_components_are_scipys(seed):
    rng = np.random.default_rng(seed)
    ties = sparse.random_array((300, 300), density=0.003 * (1 + seed), rng=rng).toarray()
    groups = np.arange(300, dtype=np.int32) % 2
    graph, inner = from_scipy(ties), ties * (groups[:, None] == groups)
    assert np.array_equal(components(graph), connected_components(ties, directed=False)[1])
    assert np.array_equal(components(graph, groups), connected_components(inner, directed=False)[1])


@pytest.mark.parametrize("cell", [(0, 1), (2, 0), (1, 1)])
def test_one_uneven_cell_or_loop_is_noticed(cell):
    ties = 1 - np.eye(4)
    ties[cell] += 2
    expected = (ties + ties.T) * (1 - np.eye(4))
    assert np.allclose(from_scipy(ties).to_scipy().toarray(), expected / expected.max())


def test_a_saved_network_gives_the_same_levels_and_cuts(size, tmp_path):
    model = Chameleon().fit(nx.powerlaw_cluster_graph(500, 3, 0.8, seed=1))
    model.save(tmp_path / "model")
    loaded = Chameleon.load(tmp_path / "model")
    assert np.array_equal(loaded.levels_, model.levels_)
    assert np.array_equal(loaded.cut(4), model.cut(4))
