"""Measures, on a sample, how many cells a search must look in to find most true neighbours."""

import numpy as np

from chameleon.runtime.arrays import Floats
from chameleon.runtime.threads import map_ranges
from chameleon.search.cells import Cells, origin_of
from chameleon.search.comparing import nearest_candidates
from chameleon.search.coordinates import evenly_spaced
from chameleon.search.keys import vertices_of

_SAMPLE, _NEIGHBORS = 32, 10
_RECALL = 0.75  # with under a half, classes that the exact graph parts can run together
_ROWS_PER_TASK = 2048


def probes_needed(points: Floats, cells: Cells, most: int) -> int:
    """How many of a row's nearest cells hold _RECALL of its neighbours, or else `most`."""
    sample = cells.rows[evenly_spaced(len(cells.rows), _SAMPLE)]

    def search(start: int, stop: int) -> Floats:
        rows = cells.rows[start:stop]
        origin = origin_of(points, rows)
        keys = nearest_candidates(points, sample, points, rows, origin, _NEIGHBORS + 1)
        return (keys.view(np.int64) + start * (keys < np.inf)).view(np.float64)

    keys = np.sort(np.hstack(map_ranges(search, len(cells.rows), _ROWS_PER_TASK)))
    homes = cells.bounds.searchsorted(vertices_of(keys[:, 1 : _NEIGHBORS + 1]), "right") - 1
    everyone, origin = np.arange(len(cells.centres)), origin_of(points, cells.rows)
    most = min(most, len(everyone))
    probed = vertices_of(nearest_candidates(points, sample, cells.centres, everyone, origin, most))
    found = (probed[:, :, None] == homes[:, None]).sum(axis=(0, 2)).cumsum()
    return min(int(found.searchsorted(_RECALL * homes.size)) + 1, most)
