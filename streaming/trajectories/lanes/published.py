"""DBSCANSD (Liu, de Souza, Matwin and Sydow, 2014): DBSCAN on position, speed and direction."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chameleon.graph.groups import find_root
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.parameters import check_count
from chameleon.runtime.threads import map_ranges
from streaming.summaries.inputs import check_number, checked_rows

_MOST_CELLS_ACROSS, _MOST_SECTORS = 1 << 24, 720
_CELLS_PER_TASK = 64
_COUNT, _JOIN, _ADOPT = range(3)


class _Grid(NamedTuple):
    fixes: Floats  # east, north, speed and course, cell after cell
    starts: Ints
    adjacent: Ints  # of each cell, itself included; -1 where there is none
    limits: Floats  # the squared reach, the gap in speed and the gap in course


def dbscansd(
    xy: ArrayLike,
    speeds: ArrayLike,
    courses: ArrayLike,
    reach: float,
    min_fixes: int,
    max_speed_gap: float,
    max_course_gap: float,
) -> Ints:
    """Return each fix's lane, or -1. Memory is linear in the fixes.

    Parameters
    ----------
    xy : array of shape (n_fixes, 2)
        Positions in a plane.
    speeds, courses : array of shape (n_fixes,)
        Courses are in degrees, and wrap at north. A fix that lacks either is in no lane.
    reach : float
        Neighbours lie within this distance, in the unit of `xy`.
    min_fixes : int
        The neighbours, itself included, that make a fix a core.
    max_speed_gap, max_course_gap : float
        Neighbours differ by less than these.

    Returns
    -------
    ndarray of shape (n_fixes,)

    References
    ----------
    Liu, de Souza, Matwin and Sydow, 2014.

    Examples
    --------
    >>> xy = [[0, 0], [1, 0], [2, 0], [1, 0]]
    >>> dbscansd(xy, [9, 9, 9, 9], [359, 1, 0, 180], 1.5, 2, 2, 5).tolist()
    [0, 0, 0, -1]
    """
    check_number("reach", reach, above=0)
    check_count("min_fixes", min_fixes)
    check_number("max_speed_gap", max_speed_gap, above=0, others=(np.inf,))
    check_number("max_course_gap", max_course_gap, above=0, others=(np.inf,))
    xy, speeds, courses = checked_rows(xy), np.asarray(speeds, float), np.asarray(courses, float)
    if xy.shape[1] != 2 or not speeds.shape == courses.shape == (len(xy),):
        raise ValueError("each fix needs two coordinates, a speed and a course")
    labels = np.full(len(xy), -1)
    known = np.flatnonzero(np.isfinite(speeds + courses))
    if not len(known):
        return labels
    fixes = np.column_stack([xy[known], speeds[known], courses[known] % 360])
    grid, order = _grid_of(fixes, reach, max_speed_gap, max_course_gap)

    n_cells, counts = len(grid.adjacent), np.zeros(len(order), np.int64)
    links = np.arange(len(order))
    map_ranges(
        lambda a, b: _visit(grid, a, b, _COUNT, min_fixes, counts, links), n_cells, _CELLS_PER_TASK
    )
    _visit(grid, 0, n_cells, _JOIN, min_fixes, counts, links)
    while not np.array_equal(links, further := links[links]):
        links = further
    # A lane is known by its first core, and a border fix goes to the first lane that reaches it.
    is_core, firsts = counts >= min_fixes, np.full(len(order), len(order))
    np.minimum.at(firsts, links[is_core], order[is_core])
    links = firsts[links]
    map_ranges(
        lambda a, b: _visit(grid, a, b, _ADOPT, min_fixes, counts, links), n_cells, _CELLS_PER_TASK
    )
    placed = links < len(order)
    labels[known[order[placed]]] = np.unique(links[placed], return_inverse=True)[1]
    return labels


def sampled_stopping_points(xy: ArrayLike, reach: float, min_fixes: int) -> tuple[Floats, Ints]:
    """Cluster stopped fixes by plain DBSCAN, and keep each area as a few of them.

    Parameters
    ----------
    xy : array of shape (n_fixes, 2)
        Positions in a plane.
    reach : float
        Neighbours lie within this distance, in the unit of `xy`.
    min_fixes : int
        The neighbours, itself included, that make a fix a core.

    Returns
    -------
    points, areas : ndarray
        One fix from each square of an area, so that every fix of it is within reach of a point.
    """
    xy = checked_rows(xy)
    areas = dbscansd(xy, np.zeros(len(xy)), np.zeros(len(xy)), reach, min_fixes, np.inf, np.inf)
    squares = np.column_stack([areas, np.floor(xy * (2**0.5 / reach))])
    kept = np.unique(squares, axis=0, return_index=True)[1]
    return xy[kept[areas[kept] >= 0]], areas[kept[areas[kept] >= 0]]


def _grid_of(
    fixes: Floats, reach: float, speed_gap: float, course_gap: float
) -> tuple[_Grid, Ints]:
    offsets = fixes[:, :2] - fixes[:, :2].min(axis=0)
    side = max(reach, offsets.max() / (_MOST_CELLS_ACROSS - 3)) * (1 + 1e-9)
    east, north = (offsets // side).astype(np.int64).T + 1
    n_sectors = max(min(int(360 / course_gap / (1 + 1e-9)), _MOST_SECTORS), 1)
    sectors = (fixes[:, 3] * n_sectors / 360).astype(np.int64) % n_sectors
    keys = (east * _MOST_CELLS_ACROSS + north) * n_sectors + sectors
    order = np.argsort(keys, kind="stable")
    cells, starts = np.unique(keys[order], return_index=True)
    (squares, sectors), adjacent = np.divmod(cells, n_sectors), []
    for right, up, turn in product((-1, 0, 1), (-1, 0, 1), {0, 1 % n_sectors, -1 % n_sectors}):
        wanted = (squares + right * _MOST_CELLS_ACROSS + up) * n_sectors + (
            sectors + turn
        ) % n_sectors
        found = cells.searchsorted(wanted).clip(max=len(cells) - 1)
        adjacent.append(np.where(cells[found] == wanted, found, -1).astype(np.int32))
    limits = np.array([reach**2, speed_gap, course_gap])
    return _Grid(fixes[order], np.r_[starts, len(order)], np.column_stack(adjacent), limits), order


@lean_kernel
def _visit(
    grid: _Grid, first: int, last: int, task: int, min_fixes: int, counts: Ints, links: Ints
) -> None:
    """Count neighbours up to `min_fixes`, join cores, or give each other fix its least link."""
    fixes, starts, adjacent, limits = grid
    for cell in range(first, last):
        for fix in range(starts[cell], starts[cell + 1]):
            if task != _COUNT and (counts[fix] >= min_fixes) != (task == _JOIN):
                continue
            for near in adjacent[cell]:
                if near < 0 or (task == _JOIN and near > cell):
                    continue
                for other in range(starts[near], starts[near + 1]):
                    if task == _COUNT and counts[fix] >= min_fixes:
                        break
                    if not _are_neighbours(fixes, fix, other, limits):
                        continue
                    if task == _COUNT:
                        counts[fix] += 1
                    elif counts[other] >= min_fixes and task == _ADOPT:
                        links[fix] = min(links[fix], links[other])
                    elif counts[other] >= min_fixes:
                        a, b = find_root(links, fix), find_root(links, other)
                        links[max(a, b)] = min(a, b)


@lean_kernel
def _are_neighbours(fixes: Floats, a: int, b: int, limits: Floats) -> bool:
    turn = abs(fixes[a, 3] - fixes[b, 3])
    squared = (fixes[a, 0] - fixes[b, 0]) ** 2 + (fixes[a, 1] - fixes[b, 1]) ** 2
    is_alike = (abs(fixes[a, 2] - fixes[b, 2]) < limits[1]) & (min(turn, 360 - turn) < limits[2])
    return is_alike & (squared <= limits[0])
