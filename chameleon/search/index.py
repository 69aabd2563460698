"""What every neighbour search offers to the graph stage."""

from typing import NamedTuple, Protocol

from chameleon.runtime.arrays import Floats, Ints, MatrixLike


class Neighbors(NamedTuple):
    """Each query's nearest vertices, nearest first. A short list ends in -1 at distance inf.

    Attributes
    ----------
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
        """The `k` nearest other vertices of every vertex; `k` is less than `n_vertices`."""

    def sampled_distances(self, k: int, most: int) -> Floats:
        """The distances of `neighbors`, for up to `most` vertices from all over the data."""

    def query(self, rows: MatrixLike, k: int) -> Neighbors:
        """The `k` nearest vertices of new rows, given in the form of those that were indexed.

        A training row finds its own vertex first.
        """

    def bridges(self, components: Ints) -> Edges:
        """Short edges that join the components into a tree. Each vertex's is numbered from 0."""

    def coordinates(self, max_columns: int) -> Floats | None:
        """Centred float64 positions of the vertices, or None where the distances determine none.

        Their Euclidean distances approximate `stored distance ** (1 / power)`.
        """
