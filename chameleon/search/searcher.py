"""What differs between searches: how they find the keys of the nearest vertices."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.threads import map_ranges
from chameleon.search.keys import costs_of, pack, vertices_of

_PROBE_SHARE = 64  # bridges are sought from one vertex in so many
_RETURN_TRIPS = 3
_UNLINKED = 100.0  # times the longest known distance: well over a gap, even as a squared length


class Searcher(ABC):
    """Ranks vertices by cost, as packed keys. It knows nothing of units or repeated rows."""

    n_vertices: int
    grain: int  # queries for one task

    @abstractmethod
    def rows(self, vertices: slice | Ints) -> Any:
        """Vertices in the form of queries."""

    @abstractmethod
    def nearest(self, queries: Any, k: int) -> Floats:
        """The `k` least keys of each query, ascending."""

    @abstractmethod
    def coordinates(self, max_columns: int) -> Floats | None:
        """Centred positions of the vertices, in a new array."""

    def running(self) -> AbstractContextManager[None]:
        """Entered around every search."""
        return nullcontext()

    def nearest_to_vertices(self, start: int, stop: int, k: int) -> Floats:
        return self.nearest(self.rows(slice(start, stop)), k)

    def grain_for(self, n_queries: int) -> int:
        return self.grain

    def query_order(self, queries: Any) -> Ints:
        """An order in which queries are answered fastest."""
        return np.arange(queries.shape[0])

    @abstractmethod
    def exits(self, components: Ints) -> tuple[Ints, Floats]:
        """Vertices, each with the key of a vertex in another component.

        They hold the shortest way out of every component but the largest, or nearly so.
        """


class ScanningSearcher(Searcher):
    """A search that may compare all pairs, and so cannot afford to repeat itself for bridges."""

    exact_bridges_up_to = 2000  # vertices

    @abstractmethod
    def scan(self, queries: Any, owners: Ints, components: Ints, best: Floats) -> None:
        """Offer to each query's row of `best` the vertices whose component is not its owner."""

    def nearest(self, queries: Any, k: int) -> Floats:
        best = np.full((queries.shape[0], k), np.inf)
        nobody = np.full(len(best), -1, np.int32)
        self.scan(queries, nobody, np.zeros(self.n_vertices, np.int32), best)
        return best

    def nearest_foreign(self, vertices: Ints, components: Ints) -> Floats:
        """For each of `vertices`, the least key among the vertices of other components."""
        best = np.full((len(vertices), 1), np.inf)

        def task(start: int, stop: int) -> None:
            chosen = vertices[start:stop]
            self.scan(self.rows(chosen), components[chosen], components, best[start:stop])

        map_ranges(task, len(vertices), self.grain)
        return best[:, 0]

    def known_exits(self, components: Ints, longest: float, copies: Ints) -> tuple[Ints, Floats]:
        """`exits` where some distances are unknown, so that a sample could miss every way out.

        `longest` is the longest known distance, and `copies` counts the rows of each vertex.
        """
        keys = self.nearest_foreign(np.arange(self.n_vertices), components)
        sources = np.flatnonzero(keys < np.inf)
        if len(sources):
            return sources, keys[sources]
        # No known distance joins what is left, so a gap parts it. All bridges lead to the largest
        # component: in a chain, a small one would tie two large ones.
        sizes, firsts = np.bincount(components, copies), np.unique(components, return_index=True)[1]
        sources, members = np.delete(firsts, sizes.argmax()), components == sizes.argmax()
        keys = pack(np.full(len(sources), _UNLINKED * longest), firsts[sizes.argmax()])
        if (is_lone := sizes[components[sources]] == 1).any():
            keys[is_lone] = self._beside(np.flatnonzero(members), is_lone.sum(), longest)
        return sources, keys

    def _beside(self, members: Ints, count: int, longest: float) -> Floats:
        """Keys that keep lone rows from being clusters, alone or together.

        Each stands by a member, in turn, as near as that member's own nearest neighbour.
        """
        hosts = members[:count]
        nearest = self.nearest_foreign(hosts, np.arange(self.n_vertices, dtype=np.int32))
        return np.resize(pack(np.fmin(costs_of(nearest), longest), hosts), count)

    def exits(self, components: Ints) -> tuple[Ints, Floats]:
        """Probe from a sample, then back from what it finds, which closes in on nearest pairs."""
        sizes = np.bincount(components)
        stride = 1 if self.n_vertices <= self.exact_bridges_up_to else _PROBE_SHARE
        members = np.argsort(components, kind="stable")
        ranks = np.arange(len(members)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        probes = members[(ranks % stride == 0) & (components[members] != sizes.argmax())]
        sources, keys = probes, self.nearest_foreign(probes, components)
        for _ in range(0 if stride == 1 else _RETURN_TRIPS):
            probes = np.setdiff1d(vertices_of(keys[-len(probes) :]), sources)
            if not len(probes):
                break
            sources, keys = (
                np.r_[sources, probes],
                np.r_[keys, self.nearest_foreign(probes, components)],
            )
        return sources, keys
