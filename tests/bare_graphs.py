"""Small graphs without geometry, and their networkx twins."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from scipy import sparse

from chameleon.graph.structure import Graph


def bare_graph(matrix, vertex_weights=None):
    edges = sparse.csr_array(matrix)
    masses = np.ones(edges.shape[0]) if vertex_weights is None else np.array(vertex_weights, float)
    indptr, indices = edges.indptr.astype(np.int64), edges.indices.astype(np.int32)
    return Graph(indptr, indices, edges.data.astype(np.float32), masses)


def from_networkx(peer):
    return bare_graph(nx.to_scipy_sparse_array(peer))


def twin(graph):
    return nx.from_scipy_sparse_array(graph.to_scipy().astype(float))


@st.composite
def awkward_graphs(draw, fewest=1, most=150, even_vertices=False):
    """Edgeless to complete, with weights that are equal or span up to 20 orders of magnitude."""
    n, rng = draw(st.integers(fewest, most)), np.random.default_rng(draw(st.integers(0, 10_000)))
    present = rng.random((n, n)) < draw(st.sampled_from([6, 2, 0.7, 0, n])) / n
    upper = np.triu(present * 10 ** -rng.uniform(0, draw(st.sampled_from([1, 0, 20])), (n, n)), 1)
    spread = 0 if even_vertices else draw(st.sampled_from([0, 1, 6]))
    return bare_graph(upper + upper.T, 10 ** rng.uniform(0, spread, n))
