import numpy as np
import pytest

from chameleon.graph.subgraph import subgraph
from tests.reference import random_graph


@pytest.mark.parametrize("size", [0, 1, 50, 120])
def test_keeps_the_inner_edges_and_the_geometry_in_the_order_given(size):
    graph, _ = random_graph(0, k=2, weighted=True)
    vertices = np.random.default_rng(0).permutation(120)[:size]
    piece = subgraph(graph, vertices)
    expected = graph.to_scipy().toarray()[np.ix_(vertices, vertices)]
    assert np.array_equal(piece.to_scipy().toarray(), expected)
    assert np.array_equal(piece.vertex_weights, graph.vertex_weights[vertices])
    assert np.array_equal(piece.geometry.points, graph.geometry.points[vertices])
    inner = {
        ends for ends in zip(*graph.geometry.bridges[:2], strict=True) if {*ends} <= {*vertices}
    }
    assert set(zip(*(vertices[ends] for ends in piece.geometry.bridges[:2]), strict=True)) == inner


@pytest.mark.parametrize("vertices", [[0, 0], [-1], [120]])
def test_refuses_repeated_and_unknown_vertices(vertices):
    with pytest.raises(ValueError, match="distinct vertices"):
        subgraph(random_graph(0)[0], vertices)
