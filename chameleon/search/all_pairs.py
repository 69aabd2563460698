"""Searches that look at every distance: those in a dense matrix, or those a function gives."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel
from chameleon.runtime.threads import thread_limit
from chameleon.search.coordinates import landmark_scaling
from chameleon.search.keys import MIN_COST, key_of, offer
from chameleon.search.searcher import ScanningSearcher


class AllPairsSearcher(ScanningSearcher):
    grain = 64

    @abstractmethod
    def distances(self, queries: Floats) -> Floats:
        """From each query to every vertex, in a new float64 array; infinite where unknown."""

    def scan(self, queries: Floats, owners: Ints, components: Ints, best: Floats) -> None:
        _scan_distances(self.distances(queries), owners, components, best)

    def coordinates(self, max_columns: int) -> Floats | None:
        return landmark_scaling(
            lambda vertex: self.distances(self.rows(slice(vertex, vertex + 1)))[0],
            self.n_vertices,
            max_columns,
        )


class MatrixSearcher(AllPairsSearcher):
    """A query is already its distances to the vertices."""

    def __init__(self, matrix: Floats, longest: float, is_complete: bool, copies: Ints) -> None:
        self.matrix, self.n_vertices = matrix, len(matrix)
        self.longest, self.is_complete, self.copies = longest, is_complete, copies

    def exits(self, components: Ints) -> tuple[Ints, Floats]:
        if self.is_complete:
            return super().exits(components)
        return self.known_exits(components, self.longest, self.copies)

    def rows(self, vertices: slice | Ints) -> Floats:
        return self.matrix[vertices]

    def distances(self, queries: Floats) -> Floats:
        return np.array(queries, dtype=np.float64, order="C")


class FunctionSearcher(AllPairsSearcher):
    exact_bridges_up_to = 200

    def __init__(self, points: Floats, function: Callable[[Floats, Floats], float]) -> None:
        self.points, self.function, self.n_vertices = points, function, len(points)

    def running(self) -> AbstractContextManager[None]:
        return thread_limit(1)  # the function may not be safe to call from several threads

    def rows(self, vertices: slice | Ints) -> Floats:
        return self.points[vertices]

    def distances(self, queries: Floats) -> Floats:
        distances, points = np.zeros((len(queries), self.n_vertices)), list(self.points.copy())
        for query, row in zip(queries, distances, strict=True):
            others, argument = np.flatnonzero((self.points != query).any(axis=1)), query.copy()
            values = np.array([self.function(argument, points[other]) for other in others], float)
            faulty = ~np.isfinite(values) | (values < -1e-9)  # 1 - cosine may round below zero
            if faulty.any():
                raise ValueError(
                    f"The metric must give finite distances of 0 or more, but gave "
                    f"{values[faulty][0]} for {query} and {points[others[faulty][0]]}."
                )
            row[others] = np.maximum(values, MIN_COST)
        return distances


@kernel
def _scan_distances(distances: Floats, owners: Ints, components: Ints, best: Floats) -> None:
    for query in range(len(best)):
        for vertex in range(distances.shape[1]):
            cost = distances[query, vertex]
            is_near = key_of(cost, vertex) < best[query, -1] and cost < np.inf
            if is_near and components[vertex] != owners[query]:
                offer(best, query, cost, vertex)
