import numpy as np
import pytest
from scipy.spatial.distance import cdist

from chameleon.graph import CompleteGraph, EpsilonGraph, MutualGraph, UnionGraph
from chameleon.graph.search import build_index

N, K = 90, 5
POINTS = 30 * np.random.default_rng(0).normal(size=(N, 2))
DISTANCES = cdist(POINTS, POINTS)
OTHERS = ~np.eye(N, dtype=bool)
LISTS = (DISTANCES.argsort(axis=1).argsort(axis=1) <= K) & OTHERS


def weights_of(builder, metric="euclidean"):
    """A dense matrix in the order of the rows, without the bridges."""
    index = build_index(POINTS, metric)
    graph = builder.build(index, np.ones(N), K)
    weights, (sources, targets, _) = graph.to_scipy().toarray(), graph.geometry.bridges
    weights[sources, targets] = weights[targets, sources] = 0
    return weights[np.ix_(index.vertex_of_row, index.vertex_of_row)]


@pytest.mark.parametrize(
    ("builder", "metric", "edges"),
    [
        (MutualGraph(), "euclidean", LISTS & LISTS.T),
        (EpsilonGraph(8), "euclidean", DISTANCES <= 8),
        (EpsilonGraph(50), "euclidean", DISTANCES <= 50),
        (EpsilonGraph(400), "sqeuclidean", DISTANCES <= 20),
        (EpsilonGraph(), "euclidean", np.quantile(np.sort(DISTANCES)[:, K], 0.9) >= DISTANCES),
        (CompleteGraph(), "euclidean", OTHERS),
    ],
)
def test_edges_match_brute_force(builder, metric, edges):
    assert ((weights_of(builder, metric) > 0) == (edges & OTHERS)).all()


def test_weights_match_their_formulas():
    edges, closed = LISTS | LISTS.T, (LISTS | ~OTHERS).astype(int)
    products = (weights_of(UnionGraph(weights="inverse_distance")) * DISTANCES)[edges]
    np.testing.assert_allclose(products, products[0], rtol=1e-4)
    shared = weights_of(UnionGraph(weights="shared_neighbors"))
    np.testing.assert_allclose(shared, edges * (closed @ closed.T) / (K + 1), rtol=1e-6)
    assert (weights_of(UnionGraph(weights="unweighted")) == edges).all()


def test_the_default_radius_shrinks_to_fit():
    assert 0 < (weights_of(EpsilonGraph(max_entries=8 * N)) > 0).sum(axis=1).max() <= 8


def test_refusals_give_the_reason():
    with pytest.raises(ValueError, match="too many edges"):
        weights_of(EpsilonGraph(100, max_entries=10 * N))
    with pytest.raises(ValueError, match="4,005 edges"):
        weights_of(CompleteGraph(max_vertices=50))
    with pytest.raises(ValueError, match="inverse_distance"):
        UnionGraph(weights="inverse")
    with pytest.raises(ValueError, match="radius"):
        EpsilonGraph(0)
