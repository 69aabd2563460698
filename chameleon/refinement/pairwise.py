"""Refines any number of parts by improving the cut between two adjacent ones at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from chameleon.graph.groups import members_by_group
from chameleon.graph.structure import Graph
from chameleon.refinement.passes import new_workspace, run_passes
from chameleon.runtime.arrays import Csr, Ints
from chameleon.runtime.kernels import kernel
from chameleon.runtime.parameters import check_count

_SWEEPS = 2  # over all adjacent pairs, when there are more than two parts
# With no weight limit, the lowest cut has one vertex in every part but one. So in that case a
# part gives a neighbour no more than this share of its weight at a time.
_LARGEST_GIFT = 0.1


@dataclass(frozen=True)
class PairwiseRefiner:
    """What KL and FM have in common.

    Parameters
    ----------
    boundary : bool
        Start each pass from the vertices on the cut only; others join as the cut reaches them.
    passes : int
        The most passes over a pair of parts. They stop sooner when one gains nothing.
    patience : int, optional
        A pass ends after this many moves without a new lowest cut. By default it grows with the
        two parts and their border. The number of vertices gives whole passes every time.
    """

    boundary: bool = False
    passes: int = 10
    patience: int | None = None

    def __post_init__(self) -> None:
        check_count("passes", self.passes)
        check_count("patience", self.patience, None)

    swaps: ClassVar[bool]

    def refine(self, graph: Graph, parts: Ints, heaviest: float) -> Ints:
        parts = parts.astype(np.int32)
        sizes, loads = np.bincount(parts), np.bincount(parts, graph.vertex_weights)
        if sizes.max() == 1:
            return parts
        workspace, many = new_workspace(graph), len(sizes) > 2
        for _ in range(_SWEEPS if many else 1):
            improved = False
            for (a, b), n_border, candidates in self._pairs(graph, parts, len(sizes)):
                rooms = np.array([max(heaviest - loads[a], 0.0), max(heaviest - loads[b], 0.0)])
                if heaviest == np.inf:
                    rooms = loads[[b, a]] * (_LARGEST_GIFT if many else 1.0)
                room_before = rooms[0]
                improved |= run_passes(
                    graph.csr, graph.vertex_weights, parts, sizes, (a, b), rooms, candidates,
                    workspace, self.swaps, self.boundary, self.passes,
                    self._patience(int(sizes[a] + sizes[b]), n_border),
                )  # fmt: skip
                loads[a] += room_before - rooms[0]
                loads[b] -= room_before - rooms[0]
            if not improved:
                break
        return parts

    def _patience(self, n_vertices: int, n_border: int) -> int:
        if self.patience is not None:
            return self.patience
        # A cut that touches most vertices is far from any good one, and needs whole passes.
        roughness = n_border**2 // n_vertices
        return max(12, roughness, int(n_vertices**0.5) if self.boundary else n_vertices // 10)

    def _pairs(
        self, graph: Graph, parts: Ints, n_parts: int
    ) -> Iterator[tuple[tuple[int, int], int, Ints]]:
        """Each adjacent pair, the size of its border, and the vertices its passes start from."""
        room = min(len(graph.indices), graph.n_vertices * (n_parts - 1))
        vertices, keys = np.empty(room, np.int32), np.empty(room, np.int64)
        count = _list_borders(graph.csr, parts, np.full(n_parts, -1), vertices, keys)
        if n_parts == 2:
            start = vertices[:count] if self.boundary else np.arange(len(parts), dtype=np.int32)
            yield (0, 1), count, start
            return
        order = np.argsort(keys[:count], kind="stable")
        keys, firsts = np.unique(keys[order], return_index=True)
        starts, members = members_by_group(parts)
        for key, border in zip(keys.tolist(), np.split(vertices[order], firsts)[1:], strict=True):
            pair = divmod(key, n_parts)
            insides = [members[starts[part] : starts[part + 1]] for part in pair]
            yield pair, len(border), border if self.boundary else np.concatenate(insides)


@kernel
def _list_borders(csr: Csr, parts: Ints, last_visitor: Ints, vertices: Ints, keys: Ints) -> int:
    """List each vertex once for every other part that it touches, with a key for the two parts."""
    indptr, indices, _ = csr
    count = 0
    for vertex in range(len(parts)):
        home = parts[vertex]
        for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
            part = parts[np.uint32(indices[edge])]
            if part != home and last_visitor[part] != vertex:
                last_visitor[part], vertices[count] = vertex, vertex
                keys[count] = min(home, part) * len(last_visitor) + max(home, part)
                count += 1
    return count
