"""What differs between searches: how they find the keys of the nearest vertices."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.graph.search.keys import vertices_of
from chameleon.threads import map_ranges

_EXACT_PAIRS = 4_000_000  # up to here, bridges come from a search by every vertex
_PROBE_SHARE = 64  # otherwise, from one vertex in so many
_RETURN_TRIPS = 3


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

    @abstractmethod
    def nearest_foreign(self, vertices: Ints, components: Ints) -> Floats:
        """For each of `vertices`, the least key among the vertices of other components."""

    def exits(self, components: Ints) -> tuple[Ints, Floats]:
        """Probe from a sample, then back from what it finds, which closes in on nearest pairs."""
        sizes = np.bincount(components)
        stride = 1 if self.n_vertices**2 <= _EXACT_PAIRS else _PROBE_SHARE
        members = np.argsort(components, kind="stable")
        ranks = np.arange(len(members)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        probes = members[(ranks % stride == 0) & (components[members] != sizes.argmax())]
        sources, keys = probes, self._probe(probes, components)
        for _ in range(0 if stride == 1 else _RETURN_TRIPS):
            probes = np.setdiff1d(vertices_of(keys[-len(probes) :]), sources)
            if not len(probes):
                break
            sources, keys = np.r_[sources, probes], np.r_[keys, self._probe(probes, components)]
        return sources, keys

    def _probe(self, vertices: Ints, components: Ints) -> Floats:
        return np.concatenate(
            map_ranges(
                lambda start, stop: self.nearest_foreign(vertices[start:stop], components),
                len(vertices),
                self.grain,
            )
        )
