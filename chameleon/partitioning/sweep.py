"""Turns an order of the vertices into a bisection, by cutting it at the best place."""

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Csr, Floats, Ints
from chameleon.runtime.kernels import kernel


def sweep_cut(graph: Graph, orders: Ints, heaviest: float) -> Ints:
    """Side 0 is the start of a row of `orders`: that of lowest cut with no side over `heaviest`.

    If there is none, it is the one that comes closest. Neither side is empty.
    """
    sides = np.empty(graph.n_vertices, np.int32)
    orders = np.ascontiguousarray(orders, np.int32).reshape(-1, graph.n_vertices)
    _sweep(graph.csr, graph.vertex_weights, orders, float(heaviest), sides)
    return sides


@kernel
def _sweep(csr: Csr, vertex_weights: Floats, orders: Ints, heaviest: float, sides: Ints) -> None:
    indptr, indices, weights = csr
    n, total = len(sides), 0.0
    for vertex in range(n):
        total += vertex_weights[vertex]
    best, best_row, best_length = (np.inf, np.inf, np.inf), 0, 1
    for row in range(len(orders)):
        for vertex in range(n):
            sides[vertex] = 1
        cut = load = 0.0
        for position in range(n - 1):
            vertex = orders[row, position]
            sides[vertex] = 0
            load += vertex_weights[vertex]
            for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
                cut += weights[edge] * (2.0 * sides[np.uint32(indices[edge])] - 1.0)
            heavier = max(load, total - load)
            score = (max(heavier, heaviest), cut, heavier)
            if score < best:
                best, best_row, best_length = score, row, position + 1
            if load > heaviest:
                break
    for position in range(n):
        sides[orders[best_row, position]] = position >= best_length
