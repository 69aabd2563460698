"""What every neighbour search offers to the graph stage."""

from typing import Any, NamedTuple, Protocol

from chameleon.runtime.arrays import Floats, Ints


class Neighbors(NamedTuple):
    """Each query's nearest vertices, nearest first. A short list ends in -1 at distance inf.

    Attributes
    ----------
    indices : ndarray of shape (n_queries, k)
        The vertices.
    distances : ndarray of shape (n_queries, k)
        As the index stores them; times its `unit`, they are the metric's.
    """

    indices: Ints
    distances: Floats


class Edges(NamedTuple):
    """Undirected edges, each listed once."""

    sources: Ints  # int32
    targets: Ints  # int32
    lengths: Floats  # float32, in the index's unit


class Index(Protocol):
    """The distinct rows of a data set, as vertices numbered so that near ones are near in memory.

    Equal rows share one vertex. The index keeps no reference to the caller's array.

    Attributes
    ----------
    vertex_of_row : int32 array of shape (n_rows,)
        Each row's vertex.
    n_vertices : int
        The number of distinct rows.
    unit : float
        A stored distance times this is the metric's own value.
    power : float
        The metric's value grows as a true length to this power.
    """

    vertex_of_row: Ints
    n_vertices: int
    unit: float
    power: float

    def neighbors(self, k: int) -> Neighbors:
        """The `k` nearest other vertices of every vertex.

        Parameters
        ----------
        k : int
            Less than `n_vertices`.

        Returns
        -------
        Neighbors
        """

    def query(self, rows: Any, k: int) -> Neighbors:
        """The `k` nearest vertices of new rows. A training row finds its own vertex first.

        Parameters
        ----------
        rows : array or sparse matrix
            In the form of the rows that were indexed.
        k : int
            How many vertices to find for each.

        Returns
        -------
        Neighbors
        """

    def bridges(self, components: Ints) -> Edges:
        """Short edges that join the components into a tree.

        Parameters
        ----------
        components : ndarray of shape (n_vertices,)
            Each vertex's component, numbered from 0.

        Returns
        -------
        Edges
        """

    def coordinates(self, max_columns: int) -> Floats | None:
        """Centred float64 positions of the vertices, or None where the distances determine none.

        Their Euclidean distances approximate `stored distance ** (1 / power)`.

        Parameters
        ----------
        max_columns : int
            The most columns to return.

        Returns
        -------
        ndarray of shape (n_vertices, n_columns), or None
        """
