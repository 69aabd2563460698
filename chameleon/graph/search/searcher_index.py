"""An `Index` over any `Searcher`: threads, units, and the unpacking of keys."""

from collections.abc import Callable
from typing import Any

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.graph.search.bridges import spanning_edges
from chameleon.graph.search.coordinates import evenly_spaced
from chameleon.graph.search.index import Edges, Neighbors
from chameleon.graph.search.keys import MIN_COST, VERTEX_MASK, costs_of, vertices_of
from chameleon.graph.search.metrics import Metric, unchanged
from chameleon.graph.search.searcher import Searcher
from chameleon.threads import map_ranges

_SHORTEST, _LONGEST = 1e-37, 1e37  # stored distances stay normal float32 numbers
_UNIT_SAMPLE = 15


class SearcherIndex:
    """`prepare` turns new rows into the searcher's queries, which are `scale` times as large."""

    def __init__(
        self,
        searcher: Searcher,
        vertex_of_row: Ints,
        prepare: Callable[[Any], Any],
        metric: Metric,
        scale: float = 1.0,
    ) -> None:
        self.vertex_of_row = vertex_of_row.astype(np.int32, copy=False)
        self.n_vertices = searcher.n_vertices
        self.power = metric.power
        self._searcher, self._prepare, self._metric, self._scale = searcher, prepare, metric, scale
        self._length = self._typical_length()
        self.unit = metric.factor * (self._length / scale) ** metric.power

    def neighbors(self, k: int) -> Neighbors:
        found = _unfilled(self.n_vertices, k)

        def task(start: int, stop: int) -> None:
            keys = self._searcher.nearest_to_vertices(start, stop, k + 1)
            own = np.arange(start, stop)
            # Only a cost that underflowed to zero can come before the vertex itself.
            for row in np.flatnonzero(vertices_of(keys[:, 0]) != own):
                keys[row, 1:] = keys[row, vertices_of(keys[row]) != own[row]][:k]
            indices, distances = self._unpack(keys)
            found.indices[start:stop], found.distances[start:stop] = (
                indices[:, 1:],
                distances[:, 1:],
            )

        with self._searcher.running():
            map_ranges(task, self.n_vertices, self._searcher.grain)
        return found

    def query(self, rows: Any, k: int) -> Neighbors:
        queries = self._prepare(rows)
        found = _unfilled(queries.shape[0], k)

        def task(start: int, stop: int) -> None:
            chosen = order[start:stop]
            keys = self._searcher.nearest(queries[chosen], k)
            indices, distances = self._unpack(keys)
            distances[keys.view(np.int64) <= VERTEX_MASK] = 0  # no cost: the row is this vertex
            _as_records(found.indices)[chosen] = _as_records(indices)
            _as_records(found.distances)[chosen] = _as_records(distances)

        with self._searcher.running():
            order = self._searcher.query_order(queries)
            map_ranges(task, len(order), self._searcher.grain)
        return found

    def bridges(self, components: Ints) -> Edges:
        if len(components) != self.n_vertices or np.min(components) < 0:
            raise ValueError(f"Expected a component number for each of {self.n_vertices} vertices.")
        with self._searcher.running():
            sources, keys = spanning_edges(components, self._searcher.exits)
        return Edges(sources, *self._unpack(keys))

    def coordinates(self, max_columns: int) -> Floats | None:
        positions = self._searcher.coordinates(max_columns)
        if positions is not None:
            positions /= self._length
        return positions

    def _typical_length(self) -> float:
        """The median distance to the nearest neighbour, which outliers do not move."""
        sample = self._searcher.rows(evenly_spaced(self.n_vertices, _UNIT_SAMPLE))
        with self._searcher.running():
            keys = self._searcher.nearest(sample, 2)[:, 1]
        lengths = self._lengths(np.sort(keys[(keys > 2 * MIN_COST) & (keys < np.inf)]))
        return float(lengths[len(lengths) // 2]) if len(lengths) else self._scale

    def _lengths(self, keys: Floats) -> Floats:
        lengths, p = costs_of(keys), self._metric.p
        if 1 < p < np.inf:
            lengths **= 1 / p
        if self._metric.bend is not unchanged:
            lengths = self._metric.bend(lengths / self._scale) * self._scale
        return lengths

    def _unpack(self, keys: Floats) -> Neighbors:
        indices = vertices_of(keys)
        lengths = self._lengths(keys)
        with np.errstate(over="ignore", under="ignore"):
            lengths *= 1 / self._length
            if self.power != 1:
                lengths **= self.power
            distances = lengths.astype(np.float32)
        np.clip(distances, _SHORTEST, _LONGEST, out=distances)
        missing = keys == np.inf
        if missing.any():
            indices[missing], distances[missing] = -1, np.inf
        return Neighbors(indices, distances)


def _as_records(table: Floats) -> Floats:
    """Each row as one item, which NumPy scatters faster."""
    return table.view(f"V{table.shape[1] * table.itemsize}")[:, 0]


def _unfilled(n_queries: int, k: int) -> Neighbors:
    return Neighbors(np.empty((n_queries, k), np.int32), np.empty((n_queries, k), np.float32))
