"""Exact search by a kd-tree: for few columns, and for every norm but the Euclidean."""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.lanes import WIDTH
from chameleon.runtime.threads import map_ranges
from chameleon.search.coordinates import principal_components
from chameleon.search.kdtree_build import build_kdtree
from chameleon.search.kdtree_exits import shortest_exits
from chameleon.search.kdtree_walk import ANY_VERTEX, find_homes, walk
from chameleon.search.searcher import Searcher


class KdTreeSearcher(Searcher):
    def __init__(self, points: Floats, p: float) -> None:
        self.tree, self.order = build_kdtree(points)
        self.p = None if p == 2 else p
        self.leaf_of_vertex = np.flatnonzero(self.tree.rights == 0).astype(np.int32).repeat(WIDTH)
        self.n_vertices = len(points)
        self.grain = self.grain_for(len(points))

    def grain_for(self, n_queries: int) -> int:
        return WIDTH * max(8, min(1024 // self.tree.points.shape[1], -(-n_queries // (2 * WIDTH))))

    def rows(self, vertices: slice | Ints) -> Floats:
        return self.tree.points[vertices]

    def nearest(self, queries: Floats, k: int) -> Floats:
        return self._walk(queries, self._homes(queries), k)

    def nearest_to_vertices(self, start: int, stop: int, k: int) -> Floats:
        return self._walk(self.tree.points[start:stop], self.leaf_of_vertex[start:stop], k)

    def query_order(self, queries: Floats) -> Ints:
        if len(queries) == 1:
            return super().query_order(queries)
        grain = 4 * self.grain_for(len(queries))
        homes = map_ranges(lambda a, b: self._homes(queries[a:b]), len(queries), grain)
        return np.sort(np.concatenate(homes, dtype=np.int64) << 32 | np.arange(len(queries))) & (
            2**32 - 1
        )

    def exits(self, components: Ints) -> tuple[Ints, Floats]:
        return shortest_exits(self.tree, self.p, self.leaf_of_vertex, components, self.grain)

    def coordinates(self, max_columns: int) -> Floats:
        return principal_components(self.tree.points, max_columns)

    def _homes(self, queries: Floats) -> Ints:
        homes = np.zeros(len(queries), np.int32)
        find_homes(self.tree, queries, homes)
        return homes

    def _walk(self, queries: Floats, homes: Ints, k: int) -> Floats:
        keys = np.empty((len(queries), k))
        walk(self.tree, self.p, queries, homes, keys, ANY_VERTEX)
        return keys
