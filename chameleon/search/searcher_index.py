"""An `Index` over any `Searcher`: threads, units, and the unpacking of keys."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from chameleon.runtime.arrays import Floats, Ints, MatrixLike
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.threads import map_ranges
from chameleon.search.bridges import spanning_edges
from chameleon.search.coordinates import evenly_spaced
from chameleon.search.index import Edges, Neighbors
from chameleon.search.keys import MIN_COST, VERTEX_MASK, costs_of
from chameleon.search.metrics import Metric, unchanged
from chameleon.search.searcher import Searcher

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
        self._describe: Callable[[Any], Any] = unchanged
        self._length = self._typical_length()
        self.unit = metric.factor * (self._length / scale) ** metric.power

    def after(self, describe: Callable[[Any], Any]) -> Self:
        """This index, for rows that `describe` turns into the kind that it holds."""
        self._describe = describe
        return self

    def neighbors(self, k: int) -> Neighbors:
        found = _unfilled(self.n_vertices, k)

        def task(start: int, stop: int) -> None:
            keys = self._searcher.nearest_to_vertices(start, stop, k + 1)
            others = np.empty((stop - start, k))
            _drop_own(keys, start, others)
            self._unpack(others, Neighbors(found.indices[start:stop], found.distances[start:stop]))

        with self._searcher.running():
            map_ranges(task, self.n_vertices, self._searcher.grain)
        return found

    def sampled_distances(self, k: int, most: int) -> Floats:
        sample = self._searcher.rows(evenly_spaced(self.n_vertices, most))
        with self._searcher.running():
            keys = self._searcher.nearest(sample, k + 1)
        return self._unpack(keys).distances[:, 1:]

    def query(self, rows: MatrixLike, k: int) -> Neighbors:
        queries = self._prepare(self._describe(rows))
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
            map_ranges(task, len(order), self._searcher.grain_for(len(order)))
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

    def _unpack(self, keys: Floats, out: Neighbors | None = None) -> Neighbors:
        out = out or Neighbors(np.empty(keys.shape, np.int32), np.empty(keys.shape, np.float32))
        keys, (indices, distances) = keys.ravel(), (array.ravel() for array in out)
        if self._metric.p == 2 and self._metric.bend is unchanged and self.power == 1:
            _store(keys.view(np.int64), keys[:0], 1 / self._length, indices, distances)
        else:
            with np.errstate(over="ignore", under="ignore"):
                values = (self._lengths(keys) / self._length) ** self.power
            _store(keys.view(np.int64), values, 1.0, indices, distances)
        return out


@lean_kernel
def _drop_own(keys: Floats, first: int, others: Floats) -> None:
    """Only a cost that underflowed to zero can come before the vertex itself."""
    for row in range(len(keys)):
        passed = False
        for rank in range(others.shape[1]):
            passed |= np.float64(keys[row, rank]).view(np.int64) & VERTEX_MASK == first + row
            others[row, rank] = keys[row, rank + 1] if passed else keys[row, rank]


@lean_kernel
def _store(words: Ints, values: Floats, factor: float, indices: Ints, distances: Floats) -> None:
    """Write the keys' vertices, and `values` or, without any, the square roots of their costs."""
    for at in range(len(words)):
        cost = np.int64(words[at] & ~VERTEX_MASK).view(np.float64)
        value = (values[at] if len(values) else np.sqrt(cost)) * factor
        indices[at] = words[at] & VERTEX_MASK if cost < np.inf else -1
        distances[at] = min(max(value, _SHORTEST), _LONGEST) if cost < np.inf else np.inf


def _as_records(table: Floats) -> Floats:
    """Each row as one item, which NumPy scatters faster."""
    return table.view(f"V{table.shape[1] * table.itemsize}")[:, 0]


def _unfilled(n_queries: int, k: int) -> Neighbors:
    return Neighbors(np.empty((n_queries, k), np.int32), np.empty((n_queries, k), np.float32))
