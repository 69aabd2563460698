"""The default coarsening: small groups attach themselves to their closest neighbour."""

from dataclasses import dataclass

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.graph.groups import contract, linked_groups
from chameleon.graph.structure import Graph
from chameleon.kernels import kernel
from chameleon.stages import Level
from chameleon.threads import map_ranges

_ROWS_PER_TASK = 8192
_SMALLEST_ISLAND = 5  # vertices; a smaller group is attached however loosely it hangs
_LOOSEST_TIE = 0.02  # to its best neighbour, for a larger group to be attached


@dataclass(frozen=True)
class Grouping:
    """Round by round, every group under `min_size` vertices joins its closest neighbour.

    All groups choose at once, so the outcome does not depend on the order of the vertices.

    Parameters
    ----------
    min_size : int, optional
        By default it grows with the number of vertices to the power 0.6, which keeps the
        estimate of a group's density steady as the same distribution is sampled more densely.
    """

    min_size: int | None = None

    def coarsen(self, graph: Graph, fewest: int, rng: np.random.Generator) -> list[Level]:
        min_size = self.min_size or max(3, round(0.055 * graph.n_vertices**0.6))
        sizes = np.ones(graph.n_vertices, np.float32)
        levels: list[Level] = []
        while True:
            groups = linked_groups(_closest_neighbors(graph, sizes, min_size))
            if not fewest <= groups.max() + 1 < graph.n_vertices:
                return levels
            graph, sizes = contract(graph, groups), np.bincount(groups, sizes).astype(np.float32)
            levels.append(Level(groups, graph))


def _closest_neighbors(graph: Graph, sizes: Floats, min_size: int) -> Ints:
    links, appeal = np.full(graph.n_vertices, -1, np.int32), sizes**-0.75
    map_ranges(
        lambda start, stop: _choose(graph.csr, sizes, appeal, min_size, start, stop, links),
        graph.n_vertices,
        _ROWS_PER_TASK,
    )
    return links


@kernel
def _choose(
    csr: tuple[Ints, Ints, Floats],
    sizes: Floats,
    appeal: Floats,
    min_size: int,
    start: int,
    stop: int,
    links: Ints,
) -> None:
    indptr, indices, weights = csr
    for vertex in range(start, stop):
        if sizes[vertex] >= min_size:
            continue
        best_tie, best = np.float32(0), -1
        for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
            tie = weights[edge] * appeal[np.uint32(indices[edge])]
            best = indices[edge] if tie > best_tie else best
            best_tie = max(tie, best_tie)
        if sizes[vertex] < _SMALLEST_ISLAND or best_tie > _LOOSEST_TIE * sizes[vertex] ** 0.25:
            links[vertex] = best
