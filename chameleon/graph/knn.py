"""The k-nearest-neighbour graph."""

from dataclasses import dataclass

from chameleon.graph.builder import Builder, bridge_lengths
from chameleon.graph.groups import linked_groups
from chameleon.graph.symmetric import Adjacency, union_adjacency
from chameleon.search.index import Edges, Index, Neighbors


@dataclass(frozen=True)
class UnionGraph(Builder):
    """Joins two vertices if either is among the other's k nearest, then bridges the components.

    Parameters
    ----------
    weights : {"local_scale", "inverse_distance", "shared_neighbors", "unweighted"}
        An edge weighs by its length against its ends' mean distances to their k nearest; by 1 /
        length; by the share of their k nearest that its ends have in common; or 1.

    Examples
    --------
    >>> from chameleon import Chameleon
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0]], random_state=0)
    >>> labels = Chameleon(2, graph=UnionGraph(weights="shared_neighbors")).fit_predict(X)
    >>> int((labels == 0).sum())
    150

    References
    ----------
    Karypis, Han and Kumar, "Chameleon: hierarchical clustering using dynamic modeling", IEEE
    Computer 32(8), 1999.
    """

    def join(self, index: Index, neighbors: Neighbors) -> tuple[Adjacency, Edges]:
        bridges = bridge_lengths(index, linked_groups(neighbors.indices))
        return union_adjacency(neighbors, bridges), bridges
