"""Distances between the members of groups, where each row is a group's centre."""

from typing import Any, cast

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.search.index import Index, Neighbors

# Of the distance to the last neighbour. Where groups overlap, as merged shards' do, their
# full radii would make all neighbours equally far, and the data seem to have many dimensions.
_WIDEST_REACH = 0.1


def between_members(index: Index, vertex_of_row: Ints, radii: Any) -> Index:
    """The index, with neighbours as far as members are on average: √(d² + rᵢ² + rⱼ²)."""
    radii = np.asarray(radii, np.float64)
    if radii.shape != vertex_of_row.shape or not (radii >= 0).all():
        raise ValueError("radii must hold one number, 0 or more, for each row")
    reach = np.zeros(index.n_vertices, np.float32)
    reach[vertex_of_row] = np.minimum(radii / index.unit, 1e30)
    return cast(Index, _MemberIndex(index, reach))


class _MemberIndex:
    def __init__(self, index: Index, reach: Floats) -> None:
        self._index, self._reach = index, reach

    def neighbors(self, k: int) -> Neighbors:
        indices, distances = self._index.neighbors(k)
        reach = np.minimum(self._reach, _WIDEST_REACH * distances[:, -1])
        distances = np.hypot(distances, np.hypot(reach[:, None], reach[indices]))
        order = np.argsort(distances, axis=1, kind="stable")
        return Neighbors(*(np.take_along_axis(a, order, axis=1) for a in (indices, distances)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._index, name)
