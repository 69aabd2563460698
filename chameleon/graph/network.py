"""Graph objects of other libraries."""

import sys
from typing import TYPE_CHECKING

from chameleon.graph.exchange import from_scipy
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats

if TYPE_CHECKING:
    import networkx


def is_networkx(candidate: object) -> bool:
    """Whoever holds such a graph has imported networkx already, so it is not imported here."""
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(candidate, networkx.Graph)


def from_networkx(
    network: "networkx.Graph", vertex_weights: Floats | None = None, weight: str | None = "weight"
) -> Graph:
    """As `from_scipy`, for a networkx graph. Parallel edges add up.

    Parameters
    ----------
    network : networkx graph
        Its i-th node becomes vertex i.
    vertex_weights : ndarray of shape (n_vertices,), optional
        Positive; only their ratios matter. By default all are equal.
    weight : str or None
        The edge attribute that holds the similarity. An edge without it weighs 1.
    """
    import networkx

    if len(network) == 0:
        raise ValueError("the graph has no nodes")
    adjacency = networkx.to_scipy_sparse_array(network, weight=weight, dtype=float)
    return from_scipy(adjacency, vertex_weights)


def to_networkx(graph: Graph) -> "networkx.Graph":
    """A copy whose nodes are the vertex numbers. Nodes, edges and bridges have a `weight`."""
    import networkx

    network = networkx.from_scipy_sparse_array(graph.to_scipy())
    networkx.set_node_attributes(network, dict(enumerate(graph.vertex_weights.tolist())), "weight")
    return network
