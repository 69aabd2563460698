"""Greedy graph growing: a region takes in, one by one, the vertex that adds least to its cut."""

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.partitioning.sweep import sweep_cut
from chameleon.refinement.gain_queue import (
    ROOT,
    TAKEN,
    UNSEEN,
    Queue,
    new_queue,
    push,
    raise_gain,
    size,
    take,
)
from chameleon.runtime.arrays import Csr, Ints
from chameleon.runtime.kernels import kernel
from chameleon.stages import Level

_SEEDS = 3


def growing_split(
    graph: Graph, levels: list[Level], heaviest: float, rng: np.random.Generator
) -> Ints:
    """The best of a few regions of the coarsest graph, each grown from a random vertex."""
    coarsest = levels[-1].graph if levels else graph
    seeds = (rng.random((_SEEDS, 1)) * coarsest.n_vertices).astype(np.int32)
    return grown_from(coarsest, seeds, heaviest)


def grown_from(graph: Graph, regions: Ints, heaviest: float) -> Ints:
    """The best bisection met while growing each row of `regions` over the graph."""
    orders = np.empty((len(regions), graph.n_vertices), np.int32)
    _grow(graph.csr, regions, new_queue(np.empty(graph.n_vertices, np.int32)), orders)
    return sweep_cut(graph, orders, heaviest)


@kernel
def _grow(csr: Csr, regions: Ints, frontier: Queue, orders: Ints) -> None:
    indptr, indices, weights = csr
    queued, _, positions = frontier
    n = len(positions)
    for row in range(len(regions)):
        for vertex in range(n):
            positions[vertex] = UNSEEN
        restart = 0
        for step in range(n):
            if step < regions.shape[1]:
                vertex = regions[row, step]
            elif size(frontier):
                vertex = queued[ROOT]
            else:  # a component is used up, so go on in another
                while positions[restart] == TAKEN:
                    restart += 1
                vertex = restart
            if positions[vertex] != UNSEEN:
                take(frontier, vertex)
            positions[vertex], orders[row, step] = TAKEN, vertex
            for edge in range(indptr[vertex], indptr[vertex + 1]):
                other = indices[edge]
                if positions[other] == UNSEEN:
                    degree = 0.0
                    for far_edge in range(np.uint64(indptr[other]), np.uint64(indptr[other + 1])):
                        degree += weights[far_edge]
                    push(frontier, other, 2.0 * weights[edge] - degree)
                elif positions[other] != TAKEN:
                    raise_gain(frontier, other, 2.0 * weights[edge])
