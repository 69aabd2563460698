"""The weighted graph that every stage reads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from chameleon.runtime.arrays import Floats, Ints
from chameleon.search.index import Edges

SMALLEST_WEIGHT = 1e-20
SEVERED = 1e-18  # a tie under this is only there to keep the graph connected: it crosses a gap
# The default stages' networks were fitted with this share of a point's squared radius added to
# each cluster's spread, which keeps the covariance of a tiny or flat cluster invertible.
BLUR = 0.05


def kernel_csr(matrix: Any) -> tuple[Ints, Ints, Floats]:
    """A SciPy CSR array's parts, in the types that kernels take."""
    indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)
    return indptr, indices, matrix.data.astype(np.float32)


class Geometry(NamedTuple):
    """What is known of the space around each vertex, beyond its edges.

    Attributes
    ----------
    radii : ndarray of shape (n_vertices,)
        The mean distance to the nearest neighbours.
    log_density : ndarray of shape (n_vertices,)
        Up to one constant.
    dimension : float
        The intrinsic dimension.
    n_neighbors : int
        How many neighbours the radii were taken over.
    unevenness : float
        The standard deviation of the log vertex weights.
    points : ndarray of shape (n_vertices, up to 8)
        Positions; no columns where the input gives none.
    bridges : Edges
        The edges that were added to join components.
    islanders : ndarray
        The vertices of tiny groups beyond gaps.
    locate : callable, optional
        Gives positions in up to so many columns, as `Index.coordinates` does.
    """

    radii: Floats
    log_density: Floats
    dimension: float
    n_neighbors: int
    unevenness: float
    points: Floats
    bridges: Edges
    islanders: Ints = np.empty(0, np.int64)
    locate: Callable[[int], Floats | None] | None = None

    @property
    def density_unit(self) -> float:
        """Log densities spread wider in more dimensions; times this, they compare."""
        return float(2 / self.dimension) ** 0.5

    def check(self, ties: Any) -> None:
        """Raise unless this describes the graph with these weights."""
        n, (sources, targets, lengths) = ties.shape[0], self.bridges
        if not self.radii.shape == self.log_density.shape == self.points.shape[:-1] == (n,):
            raise ValueError(f"the graph must have a geometry of {n} vertices")
        is_inside = all(((ends >= 0) & (ends < n)).all() for ends in (sources, targets))
        if not is_inside or (len(lengths) and not ties[sources, targets].all()):
            raise ValueError("the graph must have an edge for each bridge of its geometry")


@dataclass(frozen=True, eq=False)
class Graph:
    """An undirected graph in CSR form. Each edge is stored at both ends; there are no loops.

    Parameters
    ----------
    indptr : int64 array of shape (n_vertices + 1,)
        Where each vertex's edges start.
    indices : int32 array
        The far end of each stored edge.
    weights : float32 array
        The similarity along each stored edge; all positive.
    vertex_weights : float64 array of shape (n_vertices,)
        All positive.
    geometry : Geometry, optional
        A bare graph has none.
    """

    indptr: Ints
    indices: Ints
    weights: Floats
    vertex_weights: Floats
    geometry: Geometry | None = None

    @property
    def n_vertices(self) -> int:
        return len(self.vertex_weights)

    @property
    def csr(self) -> tuple[Ints, Ints, Floats]:
        """The three arrays that kernels take."""
        return self.indptr, self.indices, self.weights

    def check_arrays(self) -> None:
        """Raise where a kernel, which checks no bounds, would crash."""
        n, (indptr, indices, weights) = self.n_vertices, self.csr
        if (
            len(indptr) != n + 1
            or indptr[0] != 0
            or not indptr[-1] == len(indices) == len(weights)
            or (np.diff(indptr) < 0).any()
            or ((indices < 0) | (indices >= n)).any()
        ):
            raise ValueError(f"the graph's indptr and indices are not edges among {n} vertices")
        if not all((np.isfinite(w) & (w >= 0)).all() for w in (weights, self.vertex_weights)):
            raise ValueError("the graph's weights must be finite and not negative")

    def check(self) -> None:
        """Raise unless every stage can take this graph."""
        self.check_arrays()
        ties = self.to_scipy()
        if self.geometry is not None:
            self.geometry.check(ties)
        if not (self.weights.all() and self.vertex_weights.all()) or ties.diagonal().any():
            raise ValueError("the graph must have no loops, and no weights of zero")
        if (abs(ties - ties.T) > 1e-3 * ties).nnz:
            raise ValueError("the graph must hold each edge at both ends, with one weight")
        if (count := sparse.csgraph.connected_components(ties, directed=False)[0]) > 1:
            raise ValueError(
                f"the graph must be connected, but has {count} components; "
                "chameleon.graph.from_scipy joins them"
            )

    def known_geometry(self) -> Geometry:
        """The geometry or, for a bare graph, one that reads density from the weighted degrees."""
        if self.geometry is not None:
            return self.geometry
        n, none = self.n_vertices, np.empty(0, np.int32)
        degrees = np.maximum(self.to_scipy().sum(axis=1), SMALLEST_WEIGHT)
        return Geometry(
            radii=np.ones(n, np.float32),
            log_density=np.log(degrees * self.vertex_weights).astype(np.float32),
            dimension=2.0,
            n_neighbors=max(len(self.indices) // n, 1),
            unevenness=float(np.log(self.vertex_weights).std()),
            points=np.empty((n, 0)),
            bridges=Edges(none, none, none.astype(np.float32)),
        )

    def to_scipy(self) -> Any:
        """A copy of the weights as a SciPy sparse array."""
        shape = (self.n_vertices, self.n_vertices)
        return sparse.csr_array((self.weights, self.indices, self.indptr), shape, copy=True)

    def cut_weight(self, parts: Ints) -> float:
        """The summed weight of the edges whose ends lie in different parts."""
        crossing = np.repeat(parts, np.diff(self.indptr)) != parts[self.indices]
        return float(self.weights[crossing].sum(dtype=np.float64)) / 2


def pulling(graph: Graph) -> Graph:
    """The ties by which border vertices move. Each copy of a row pulls, and holds its own row."""
    if not graph.known_geometry().unevenness:
        return graph
    masses = graph.vertex_weights
    own = sparse.diags_array(np.where(masses > masses.mean(), masses, 0))
    return Graph(*kernel_csr(sparse.csr_array(graph.to_scipy() * masses + own)), masses)
