"""Exact Euclidean search in many columns: float32 matrix products propose, float64 decides."""

from contextlib import AbstractContextManager

import numpy as np

from chameleon.runtime import lanes
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.blas import single_threaded_blas
from chameleon.runtime.kernels import kernel, vector_kernel
from chameleon.runtime.lanes import WIDTH
from chameleon.runtime.threads import map_ranges
from chameleon.search.blocks import BLOCK_SIZE, Blocks, build_blocks
from chameleon.search.coordinates import principal_components
from chameleon.search.keys import MAX_COST, offer
from chameleon.search.searcher import ScanningSearcher

_FLOAT32_STEP = 2.0**-23
_FARTHEST = MAX_COST**0.5  # beyond it, all vertices tie


class ProductSearcher(ScanningSearcher):
    grain = 256

    def __init__(self, points: Floats) -> None:
        with single_threaded_blas():
            self.blocks, self.order = build_blocks(points)
        self.n_vertices = len(points)

    def running(self) -> AbstractContextManager[None]:
        return single_threaded_blas()

    def rows(self, vertices: slice | Ints) -> Floats:
        return self.blocks.points[vertices]

    def scan(self, queries: Floats, owners: Ints, components: Ints, best: Floats) -> None:
        homes, gaps = self._locate(queries)
        # Home blocks first, then the nearest: the sooner bounds are tight, the more is skipped.
        priority = gaps.min(axis=0)
        priority[homes] = -np.bincount(homes)[homes]
        _scan_blocks(self.blocks, priority.argsort(), queries, gaps, owners, components, best)

    def query_order(self, queries: Floats) -> Ints:
        if len(queries) <= self.grain:
            return super().query_order(queries)
        homes = map_ranges(lambda a, b: self._locate(queries[a:b])[0], len(queries), self.grain)
        return np.concatenate(homes).argsort(kind="stable")

    def coordinates(self, max_columns: int) -> Floats:
        return principal_components(self.blocks.points, max_columns)

    def _locate(self, queries: Floats) -> tuple[Ints, Floats]:
        """Each query's nearest block, and its distance from every block's centre."""
        gaps = np.empty((len(queries), len(self.blocks.centres)))
        _measure_gaps(queries, self.blocks.centres, gaps)
        return gaps.argmin(axis=1), gaps


@vector_kernel
def squared_distance(a: Floats, i: int, b: Floats, j: int) -> float:
    total = 0.0
    for column in range(a.shape[1]):
        total += np.float64(a[i, column] - b[j, column]) ** 2
    return total


@kernel
def _measure_gaps(queries: Floats, centres: Floats, gaps: Floats) -> None:
    for block in range(len(centres)):
        for query in range(len(queries)):
            cost = squared_distance(queries, query, centres, block)
            gaps[query, block] = min(np.sqrt(cost), _FARTHEST)


@kernel
def _scan_blocks(
    blocks: Blocks,
    order: Ints,
    queries: Floats,
    gaps: Floats,
    owners: Ints,
    components: Ints,
    best: Floats,
) -> None:
    points, bounds, centres, radii, lengths, directions = blocks
    n_columns, last = points.shape[1], best.shape[1] - 1
    # Covers the worst rounding of a float32 product of unit vectors, and that of the keys.
    shrink = 1 - (n_columns + 8) * _FLOAT32_STEP
    active, headings = np.empty(len(queries), np.int64), np.empty(queries.shape, np.float32)
    floors = np.empty((BLOCK_SIZE // WIDTH, WIDTH))
    flat_floors = floors.reshape(BLOCK_SIZE)

    for block in order:
        start, stop = bounds[block], bounds[block + 1]
        is_pure = True
        for vertex in range(start, stop):
            is_pure &= components[vertex] == components[start]
        n_active = 0
        for query in range(len(queries)):
            gap = gaps[query, block]
            clearance = max(gap * shrink - radii[block], 0.0)
            if clearance**2 > best[query, last] or (is_pure and owners[query] == components[start]):
                continue
            inverse = 1 / gap if 0 < gap < _FARTHEST else 0.0
            for column in range(n_columns):
                offset = queries[query, column] - centres[block, column]
                headings[n_active, column] = offset * inverse
            active[n_active] = query
            n_active += 1
        if not n_active:
            continue

        cosines = np.dot(headings[:n_active], directions[start:stop].T)
        block_lengths = lengths[start:stop]
        for row in range(n_active):
            query = active[row]
            gap = gaps[query, block]
            for i in range(stop - start):
                length = block_lengths[i]
                flat_floors[i] = (gap**2 + length**2) * shrink - 2 * gap * length * cosines[row, i]
            for group in range((stop - start + WIDTH - 1) // WIDTH):
                if not lanes.any_less(lanes.load(floors, group), lanes.spread(best[query, last])):
                    continue
                for i in range(group * WIDTH, min((group + 1) * WIDTH, stop - start)):
                    vertex = start + i
                    if flat_floors[i] < best[query, last] and components[vertex] != owners[query]:
                        offer(best, query, squared_distance(queries, query, points, vertex), vertex)
