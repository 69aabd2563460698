"""Coarsening by matching: each level joins vertices in pairs along edges."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from chameleon.graph.groups import contract
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Csr, Floats, Ints
from chameleon.runtime.kernels import kernel
from chameleon.runtime.parameters import check_count
from chameleon.stages import Level

_HEAVIEST_GROUP = 2.0  # times the mean weight of a vertex of the coarsest graph
_WORTHWHILE_SHRINKAGE = 0.9  # a level that keeps a larger share of the vertices is the last
_SHUFFLED_RUN = 2048  # visits are random within runs of vertices, which stay in the cache
_CEILINGS = np.array([-np.inf, np.inf], np.float32)  # on an edge's score: closed, and open


@dataclass(frozen=True)
class Matching(ABC):
    """Visits the vertices in random order, and pairs each with a neighbour that is still free.

    Parameters
    ----------
    n_groups : int
        Coarsening stops near this many vertices, and never goes below it.
    """

    n_groups: int = 40

    def __post_init__(self) -> None:
        check_count("n_groups", self.n_groups)

    @abstractmethod
    def preferences(self, graph: Graph, rng: np.random.Generator) -> Floats:
        """A float32 score for each of `graph.weights`; a vertex takes its best free edge."""

    def coarsen(self, graph: Graph, fewest: int, rng: np.random.Generator) -> list[Level]:
        fewest = max(fewest, self.n_groups, 1)
        heaviest = _HEAVIEST_GROUP * graph.vertex_weights.sum() / fewest
        levels: list[Level] = []
        while (n := graph.n_vertices) > 1.5 * fewest:
            groups, order = np.full(n, -1, np.int32), np.empty(n, np.int32)
            _shuffle_runs(rng.random(n), order)
            scores = graph.indptr, graph.indices, self.preferences(graph, rng)
            free_weights = graph.vertex_weights.copy()  # infinite once a vertex is taken
            n_groups = _match(scores, free_weights, order, heaviest, n - fewest, groups)
            if n_groups < n:
                graph = contract(graph, groups)
                levels.append(Level(groups, graph))
            if n_groups > _WORTHWHILE_SHRINKAGE * n:
                break
        return levels


@kernel
def _shuffle_runs(draws: Floats, order: Ints) -> None:
    for vertex in range(len(order)):
        position = vertex - int(draws[vertex] * (vertex % _SHUFFLED_RUN + 1))
        order[vertex] = order[position]
        order[position] = vertex


@kernel
def _match(
    scores: Csr, free_weights: Floats, order: Ints, heaviest: float, most_pairs: int, mates: Ints
) -> int:
    """Pair vertices up, leave each one's group in `mates`, and return the number of groups."""
    indptr, indices, preferences = scores
    for position in range(len(order)):
        vertex = order[position]
        if mates[vertex] >= 0 or most_pairs == 0:
            continue
        room, mate, best = heaviest - free_weights[vertex], vertex, np.float32(-np.inf)
        for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
            fits = free_weights[np.uint32(indices[edge])] <= room
            # Selections only: a branch on who is free would be unpredictable.
            score = min(preferences[edge], _CEILINGS[int(fits)])
            mate = indices[edge] if score > best else mate
            best = max(score, best)
        free_weights[vertex] = free_weights[mate] = np.inf
        mates[vertex], mates[mate] = mate, vertex
        most_pairs -= mate != vertex
    n_groups = 0
    for vertex in range(len(mates)):
        follows = 0 <= mates[vertex] < vertex
        mates[vertex] = mates[mates[vertex]] if follows else n_groups
        n_groups += not follows
    return n_groups
