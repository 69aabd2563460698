"""Groups wide rows into small k-means cells, in time that is linear in the rows."""

from typing import NamedTuple

import numpy as np

from chameleon.graph.groups import compact, members_by_group
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.threads import map_ranges, thread_limit
from chameleon.search.comparing import nearest_candidates
from chameleon.search.coordinates import evenly_spaced
from chameleon.search.keys import vertices_of

CELL_SIZE = 160
_LARGEST_CELL = 8 * CELL_SIZE
_SHORTLIST = 96  # the cells near its own, among which a row looks for the nearest
_SAMPLE_PER_CENTRE, _ROUNDS = 24, 4
_ROWS_PER_TASK, _CELLS_PER_TASK = 4096, 16


class Cells(NamedTuple):
    rows: Ints  # cell after cell
    bounds: Ints  # cell c holds rows[bounds[c]:bounds[c + 1]]
    centres: Floats
    shortlists: Ints

    def members(self, cell: int) -> Ints:
        return self.rows[self.bounds[cell] : self.bounds[cell + 1]]

    def nearest_to_members(self, points: Floats, cell: int, members: Ints, count: int) -> Ints:
        """For some rows of a cell, the `count` cells with the nearest centres."""
        near, origin = self.shortlists[cell], origin_of(points, self.members(cell))
        keys = nearest_candidates(
            points, members, self.centres, near, origin, min(count, len(near))
        )
        return near[vertices_of(keys)]


def origin_of(points: Floats, rows: Ints) -> Floats:
    """A typical row. Rows come in order of height, so a far one is at an end, not in the middle."""
    return points[rows[len(rows) // 2]]


def build_cells(points: Floats, rows: Ints, probes: int) -> Cells:
    """Two levels of k-means over `rows`, after which each row moves to the nearest centre."""
    regions = _split(points, rows, round((len(rows) / CELL_SIZE) ** 0.5))

    def split_region(region: int, _: int) -> list[Ints]:
        with thread_limit(1):
            return _split(points, regions[region], round(len(regions[region]) / CELL_SIZE))

    groups = [each for found in map_ranges(split_region, len(regions), 1) for each in found]
    drafts, homes = _cells_of(points, groups, probes), np.empty(len(points), np.int32)

    def move(start: int, stop: int) -> None:
        for cell in range(start, stop):
            homes[groups[cell]] = drafts.nearest_to_members(points, cell, groups[cell], 1)[:, 0]

    map_ranges(move, len(groups), _CELLS_PER_TASK)
    # Heavy tails can leave most rows in one cell, which would make the search quadratic.
    groups = [
        piece
        for group in _grouped(rows, homes[rows])
        for piece in np.array_split(group, -(-len(group) // _LARGEST_CELL))
    ]
    return _cells_of(points, groups, probes)


def _cells_of(points: Floats, groups: list[Ints], probes: int) -> Cells:
    centres, everyone = (
        np.empty((len(groups), points.shape[1]), points.dtype),
        np.arange(len(groups)),
    )
    shortlists = np.empty((len(groups), min(max(_SHORTLIST, 4 * probes), len(groups))), np.int64)

    def average(start: int, stop: int) -> None:
        for cell in range(start, stop):
            origin = origin_of(points, groups[cell])
            centres[cell] = origin + (points[groups[cell]] - origin).mean(axis=0)

    def shortlist(start: int, stop: int) -> None:
        origin, length = origin_of(points, groups[start]), shortlists.shape[1]
        keys = nearest_candidates(centres, everyone[start:stop], centres, everyone, origin, length)
        shortlists[start:stop] = vertices_of(keys)

    map_ranges(average, len(groups), _CELLS_PER_TASK)
    map_ranges(shortlist, len(groups), 4 * _CELLS_PER_TASK)
    return Cells(np.concatenate(groups), np.cumsum([0, *map(len, groups)]), centres, shortlists)


def _split(points: Floats, rows: Ints, count: int) -> list[Ints]:
    """Up to `count` groups, by k-means on a sample."""
    if count < 2:
        return [rows]
    sample, origin = (
        rows[evenly_spaced(len(rows), _SAMPLE_PER_CENTRE * count)],
        origin_of(points, rows),
    )
    centres = points[sample[_SAMPLE_PER_CENTRE // 2 :: _SAMPLE_PER_CENTRE]]

    def assign(chosen: Ints) -> Ints:
        keys = nearest_candidates(points, chosen, centres, np.arange(len(centres)), origin, 1)
        return vertices_of(keys)[:, 0]

    for _ in range(_ROUNDS):
        centres = np.array([points[each].mean(axis=0) for each in _grouped(sample, assign(sample))])
    homes = map_ranges(lambda start, stop: assign(rows[start:stop]), len(rows), _ROWS_PER_TASK)
    return _grouped(rows, np.concatenate(homes))


def _grouped(rows: Ints, homes: Ints) -> list[Ints]:
    starts, members = members_by_group(compact(homes))
    return np.split(rows[members], starts[1:-1])
