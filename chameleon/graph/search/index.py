"""What every neighbour search offers to the graph stage."""

from typing import Any, NamedTuple, Protocol

from chameleon.runtime.arrays import Floats, Ints


class Neighbors(NamedTuple):
    """Each query's nearest vertices, nearest first. A short list ends in -1 at distance inf."""

    indices: Ints  # (queries, k) int32
    distances: Floats  # (queries, k) float32, in the index's unit


class Edges(NamedTuple):
    """Undirected edges, each listed once."""

    sources: Ints  # int32
    targets: Ints  # int32
    lengths: Floats  # float32, in the index's unit


class Index(Protocol):
    """The distinct rows of a data set, as vertices numbered so that near ones are near in memory.

    Equal rows share one vertex. The index keeps no reference to the caller's array.
    """

    vertex_of_row: Ints  # int32
    n_vertices: int
    unit: float  # a stored distance times this is the metric's own value
    power: float  # the metric's value grows as a true length to this power

    def neighbors(self, k: int) -> Neighbors:
        """The `k` nearest other vertices of every vertex; `k < n_vertices`."""

    def query(self, rows: Any, k: int) -> Neighbors:
        """The `k` nearest vertices of new rows. A training row finds its own vertex first."""

    def bridges(self, components: Ints) -> Edges:
        """Short edges that join the components, numbered from 0 per vertex, into a tree."""

    def coordinates(self, max_columns: int) -> Floats | None:
        """Centred float64 positions of the vertices, or None where the distances determine none.

        Their Euclidean distances approximate `stored distance ** (1 / power)`.
        """
