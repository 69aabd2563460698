"""The weighted graph that every stage reads."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from chameleon.arrays import Floats, Ints
from chameleon.graph.search.index import Edges

SMALLEST_WEIGHT = 1e-20


class Geometry(NamedTuple):
    """What is known of the space around each vertex, beyond its edges."""

    radii: Floats  # mean distance to the nearest neighbours
    log_density: Floats  # up to one constant
    dimension: float  # intrinsic
    n_neighbors: int  # how many the radii were taken over
    unevenness: float  # the standard deviation of the log vertex weights
    points: Floats  # (vertices, up to 8) positions; no columns where the input gives none
    bridges: Edges  # the edges that were added to join components


@dataclass(frozen=True, eq=False)
class Graph:
    """An undirected graph in CSR form. Each edge is stored at both ends; there are no loops."""

    indptr: Ints  # int64
    indices: Ints  # int32
    weights: Floats  # float32 similarities, all positive
    vertex_weights: Floats  # float64, all positive
    geometry: Geometry | None = None

    @property
    def n_vertices(self) -> int:
        return len(self.vertex_weights)

    @property
    def csr(self) -> tuple[Ints, Ints, Floats]:
        """The three arrays that kernels take."""
        return self.indptr, self.indices, self.weights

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
