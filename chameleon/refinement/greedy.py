"""The default refinement: border vertices move to the part they are most tied to."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.parameters import check_range
from chameleon.runtime.threads import map_ranges

_ROWS_PER_TASK = 16_384


@dataclass(frozen=True)
class Greedy:
    """Makes every move that lowers the cut, the best first, for up to `passes` passes.

    Parameters
    ----------
    least_kept : float
        The share of its vertices that each part keeps at least. It always keeps one.
    """

    passes: int = 1
    least_kept: float = 0.0

    def __post_init__(self) -> None:
        check_range("passes", self.passes, 0, np.inf)
        check_range("least_kept", self.least_kept, 0, 1)

    def refine(self, graph: Graph, parts: Ints, heaviest: float) -> Ints:
        parts = parts.astype(np.int32)
        sizes = np.bincount(parts)
        if len(sizes) == graph.n_vertices:
            return parts
        loads = np.bincount(parts, graph.vertex_weights)
        spare = sizes - np.maximum(np.ceil(self.least_kept * sizes), 1)
        for _ in range(self.passes):
            movers = _likely_movers(graph, parts)
            ties = np.zeros(len(sizes))
            if not _move(
                graph.csr, graph.vertex_weights, movers, parts, spare, loads, heaviest, ties
            ):
                break
        return parts


def _likely_movers(graph: Graph, parts: Ints) -> Ints:
    """The vertices tied more to other parts than to their own, the most loosely held first."""

    def scan(start: int, stop: int) -> tuple[Ints, Floats]:
        hold = np.empty(stop - start, np.float32)
        _own_minus_other_ties(graph.csr, parts, start, hold)
        loose = np.flatnonzero(hold < 0)
        return loose + start, hold[loose]

    pieces = map_ranges(scan, graph.n_vertices, _ROWS_PER_TASK)
    vertices, hold = (np.concatenate(column) for column in zip(*pieces, strict=True))
    return vertices[np.argsort(hold, kind="stable")]


@lean_kernel
def _own_minus_other_ties(
    csr: tuple[Ints, Ints, Floats], parts: Ints, start: int, hold: Floats
) -> None:
    indptr, indices, weights = csr
    for offset in range(len(hold)):
        vertex, total = start + offset, np.float32(0)
        for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
            inside = parts[np.uint32(indices[edge])] == parts[vertex]
            total += weights[edge] * np.float32(2 * inside - 1)
        hold[offset] = total


@lean_kernel
def _move(
    csr: tuple[Ints, Ints, Floats],
    vertex_weights: Floats,
    movers: Ints,
    parts: Ints,
    spare: Floats,
    loads: Floats,
    heaviest: float,
    ties: Floats,
) -> int:
    indptr, indices, weights = csr
    moved = 0
    for position in range(len(movers)):
        vertex = movers[position]
        home, mass = parts[vertex], vertex_weights[vertex]
        for edge in range(indptr[vertex], indptr[vertex + 1]):
            ties[parts[indices[edge]]] += weights[edge]
        best, best_tie = home, ties[home]
        for edge in range(indptr[vertex], indptr[vertex + 1]):
            part = parts[indices[edge]]
            if ties[part] > best_tie and loads[part] + mass <= heaviest:
                best, best_tie = part, ties[part]
            ties[part] = 0.0
        if best != home and spare[home] > 0:
            parts[vertex] = best
            spare[home], spare[best] = spare[home] - 1, spare[best] + 1
            loads[home], loads[best] = loads[home] - mass, loads[best] + mass
            moved += 1
    return moved
