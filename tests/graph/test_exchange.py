import networkx as nx
import numpy as np
import pytest

from chameleon import Chameleon
from chameleon.graph import from_networkx, from_scipy, to_networkx
from chameleon.metrics import ari
from chameleon.pipeline import PACKAGES
from tests.reference import random_graph


def test_a_round_trip_keeps_the_graph():
    graph, _ = random_graph(0, weighted=True)
    network = to_networkx(graph)
    back = from_networkx(network, [mass for _, mass in network.nodes(data="weight")])
    expected = graph.to_scipy().toarray() / graph.weights.max()
    np.testing.assert_allclose(back.to_scipy().toarray(), expected, rtol=1e-6, atol=1e-14)
    assert np.allclose(back.vertex_weights * graph.vertex_weights.mean(), graph.vertex_weights)


def test_directions_are_averaged_parallel_edges_added_and_loops_dropped():
    network = nx.MultiDiGraph([("a", (1, 2)), ((1, 2), "a"), ("a", (1, 2)), ("a", "a")])
    network.add_edge((1, 2), 7, weight=6)
    expected = [[0, 0.5, 0], [0.5, 0, 1], [0, 1, 0]]
    assert from_networkx(network).to_scipy().toarray().tolist() == expected


@pytest.mark.parametrize(
    ("network", "size"),
    [
        (nx.planted_partition_graph(4, 50, 0.3, 0.03, seed=0), 50),
        (nx.connected_caveman_graph(10, 8), 8),
        (nx.caveman_graph(10, 8), 8),
        (nx.relaxed_caveman_graph(10, 12, 0.2, seed=0), 12),
    ],
)
@pytest.mark.parametrize("count_given", [False, True])
def test_planted_communities_are_found(network, size, count_given):
    count = len(network) // size if count_given else None
    labels = Chameleon(count).fit_predict(network)
    assert ari(np.arange(len(network)) // size, labels) > 0.95
    matrix = nx.to_scipy_sparse_array(network)
    for X in (matrix, matrix.toarray()):
        assert (Chameleon(count, metric="adjacency").fit_predict(X) == labels).all()


def test_the_karate_club():
    club = nx.karate_club_graph()
    model = Chameleon().fit(club)
    assert (
        ari([int(side == "Officer") for _, side in club.nodes(data="club")], model.labels_) > 0.85
    )


def test_components_stay_apart_unless_the_count_forbids_it():
    network = nx.disjoint_union_all([nx.complete_graph(n) for n in (6, 1, 5, 1)])
    assert np.bincount(Chameleon().fit_predict(network)).tolist() == [6, 5, 1, 1]
    labels = Chameleon(2).fit_predict(network)
    assert len(set(labels[:6])) == len(set(labels[7:12])) == 1 and labels[0] != labels[7]
    for n in (1, 2, 20):
        assert Chameleon().fit(nx.empty_graph(n)).n_clusters_ == n


@pytest.mark.parametrize("stage", ["coarsening", "refinement", "merging", "cutting"])
def test_other_stages_take_graphs_too(stage):
    network = nx.disjoint_union(nx.karate_club_graph(), nx.empty_graph(2))
    for name in PACKAGES[stage].METHODS.keys() - {"ward"}:
        assert Chameleon(3, **{stage: name}).fit(network).n_clusters_ == 3


def test_bad_graphs_are_refused():
    with pytest.raises(ValueError, match="square"):
        from_scipy(np.ones((2, 3)))
    with pytest.raises(ValueError, match="not negative"):
        from_scipy(np.array([[0, -1], [1, 0]]))
    with pytest.raises(ValueError, match="no nodes"):
        Chameleon().fit(nx.Graph())
    with pytest.raises(ValueError, match="positive weight"):
        Chameleon().fit(nx.path_graph(2), sample_weight=[0, 1])
    with pytest.raises(ValueError, match="fitted to a graph"):
        Chameleon().fit(nx.path_graph(2)).predict([[0, 1]])
