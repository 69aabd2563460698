"""Exact search by a kd-tree: for few columns, and for every norm but the Euclidean."""

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.graph.search.coordinates import principal_components
from chameleon.graph.search.kdtree_build import build_kdtree
from chameleon.graph.search.kdtree_walk import find_homes, label_nodes, walk
from chameleon.graph.search.keys import MAX_COST, VERTEX_MASK, pack
from chameleon.graph.search.lanes import WIDTH
from chameleon.graph.search.searcher import Searcher
from chameleon.threads import map_ranges

_NO_COMPONENTS = (0, np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))


class KdTreeSearcher(Searcher):
    def __init__(self, points: Floats, p: float) -> None:
        self.tree, self.order = build_kdtree(points)
        self.p = None if p == 2 else p
        self.leaves = np.flatnonzero(self.tree.rights == 0)
        self.n_vertices = len(points)
        self.grain = WIDTH * max(8, 512 // points.shape[1])

    def rows(self, vertices: slice | Ints) -> Floats:
        return self.tree.points[vertices]

    def nearest(self, queries: Floats, k: int) -> Floats:
        keys = np.empty((len(queries), k))
        walk(self.tree, self.p, queries, self._homes(queries), keys, *_NO_COMPONENTS)
        return keys

    def nearest_to_vertices(self, start: int, stop: int, k: int) -> Floats:
        return self._walk_from_vertices(start, stop, k, *_NO_COMPONENTS[1:])

    def query_order(self, queries: Floats) -> Ints:
        if len(queries) == 1:
            return super().query_order(queries)
        homes = map_ranges(lambda a, b: self._homes(queries[a:b]), len(queries), 4 * self.grain)
        return np.sort(np.concatenate(homes) << 32 | np.arange(len(queries))) & (2**32 - 1)

    def exits(self, components: Ints) -> tuple[Ints, Floats]:
        node_components = np.empty(len(self.tree.starts), np.int32)
        label_nodes(self.tree, components, node_components)
        sizes = np.bincount(components)
        limits = np.where(np.arange(len(sizes)) == sizes.argmax(), 0, 2 * MAX_COST)
        bounds = pack(limits, np.array(VERTEX_MASK))

        def task(start: int, stop: int) -> tuple[Ints, Floats]:
            keys = self._walk_from_vertices(start, stop, 1, components, node_components, bounds)
            found = np.flatnonzero(keys[:, 0] <= bounds[components[start:stop]])
            return start + found, keys[found, 0]

        parts = map_ranges(task, self.n_vertices, 4 * self.grain)
        sources, keys = map(np.concatenate, zip(*parts, strict=True))
        return sources, keys

    def coordinates(self, max_columns: int) -> Floats:
        return principal_components(self.tree.points, max_columns)

    def _homes(self, queries: Floats) -> Ints:
        homes = np.zeros(len(queries), np.int64)
        find_homes(self.tree, queries, homes)
        return homes

    def _walk_from_vertices(self, start: int, stop: int, k: int, *filters: Floats) -> Floats:
        keys = np.empty((stop - start, k))
        homes = self.leaves[np.arange(start, stop) // WIDTH]
        walk(self.tree, self.p, self.tree.points[start:stop], homes, keys, start, *filters)
        return keys
