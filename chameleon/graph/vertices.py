"""Turns rows into the weighted vertices of a graph, and finds the vertex nearest to a new row."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from chameleon.graph.search import Index, build_index
from chameleon.runtime.arrays import Floats, Ints
from chameleon.search.checks import stored_values

_LIGHTEST_SHARE = 1e-30  # of the heaviest weight; kernels multiply weights, and must not underflow
_MOST_COPIED = 256_000_000  # bytes


@dataclass(frozen=True, eq=False)
class Vertices:
    """The distinct rows that have weight or, without an index, the nodes of a given graph."""

    index: Index | None
    columns: Ints | None  # of a distance matrix, if the index reads only some
    of_row: Ints
    count: int
    n_rows: int  # that have weight
    numbers: Ints | None = None  # of the index's vertices in the graph, if they differ

    def check_enough(self, n_clusters: int | None) -> None:
        if n_clusters and n_clusters > self.count:
            raise ValueError(
                f"cannot make {n_clusters} clusters of {self.count} distinct rows "
                f"(n_samples={self.n_rows})"
            )

    def coordinates(self, max_columns: int) -> Floats | None:
        """As the index gives them, in the order of the graph's vertices."""
        positions = self.index.coordinates(max_columns) if self.index else None
        if positions is not None and self.numbers is not None:
            positions[self.numbers] = positions.copy()
        return positions

    def nearest(self, X: Any) -> tuple[Ints, Floats]:
        """Each row's nearest vertex, and the length of the way there."""
        if self.index is None:
            raise ValueError("a model fitted to a graph has no distances to predict from")
        vertices, distances = self.index.query(X if self.columns is None else X[:, self.columns], 1)
        if vertices.min() < 0:
            raise ValueError(f"row {vertices.argmin()} has no stored distance to any fitted row")
        found = vertices[:, 0] if self.numbers is None else self.numbers[vertices[:, 0]]
        return found, distances[:, 0] ** (1 / self.index.power)


class Rows(NamedTuple):
    """What was fitted, and all that it takes to index it again."""

    values: Any
    weights: Floats | None
    metric: Any
    metric_params: Any
    probes: int | None

    def vertices(self) -> Vertices:
        return vertices_of(*self)

    def weighty(self) -> Ints | slice:
        return slice(None) if self.weights is None else np.flatnonzero(self.weights)

    def kept(self) -> "Rows":
        """With a copy of the values, unless that would take much memory."""
        is_small = stored_values(self.values).nbytes <= _MOST_COPIED
        return self._replace(values=self.values.copy()) if is_small else self


def row_count(X: Any) -> int:
    return X.shape[0]


def vertices_of(
    X: Any, weights: Floats | None, metric: Any, metric_params: Any, probes: int | None
) -> Vertices:
    """A row of weight zero takes no part, and stands at the vertex nearest to it."""
    if metric == "adjacency":
        count = row_count(X)
        return Vertices(None, None, np.arange(count, dtype=np.int32), count, count)
    index = build_index(X, metric, metric_params, probes)
    if weights is None or weights.all():
        return Vertices(index, None, index.vertex_of_row, index.n_vertices, X.shape[0])
    kept = np.flatnonzero(weights)
    columns = kept if metric == "precomputed" else None
    index = build_index(
        X[kept] if columns is None else X[kept][:, kept], metric, metric_params, probes
    )
    vertices = Vertices(
        index, columns, np.empty(len(weights), np.int32), index.n_vertices, len(kept)
    )
    vertices.of_row[kept] = index.vertex_of_row
    vertices.of_row[weights == 0] = vertices.nearest(X[weights == 0])[0]
    return vertices


def checked_weights(sample_weight: Any, n_rows: int) -> Floats:
    """The weights as float64, relative to the heaviest."""
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {n_rows} rows")
    if len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        raise ValueError(
            f"sample_weight must be finite and not negative; row {bad[0]} has {weights[bad[0]]}"
        )
    if not weights.any():
        raise ValueError("sample_weight is zero in every row")
    # A power of two scales exactly, so whole weights still add up as repeated rows would.
    scaled = np.ldexp(weights, -np.frexp(weights.max())[1])
    return np.where(weights > 0, np.maximum(scaled, _LIGHTEST_SHARE), 0.0)
