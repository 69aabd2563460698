"""For each slot, the micro-clusters of the latest snapshot that have ended up in it.

They are linked lists that start anew at every snapshot, so their size is fixed.
"""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Ints
from chameleon.runtime.kernels import lean_kernel

NONE = -1


class IdLists(NamedTuple):
    first: Ints  # by slot
    last: Ints
    following: Ints  # by row of the snapshot


def new_id_lists(capacity: int) -> IdLists:
    return IdLists(*(np.full(capacity, NONE) for _ in IdLists._fields))


def restart(lists: IdLists) -> None:
    """List in each slot its own row of a snapshot that has just been taken."""
    lists.first[:] = lists.last[:] = np.arange(len(lists.first))
    lists.following[:] = NONE


@lean_kernel
def forget(lists: IdLists, slot: int) -> None:
    lists.first[slot] = NONE


@lean_kernel
def hand_over(lists: IdLists, source: int, target: int) -> None:
    if lists.first[source] == NONE:
        return
    if lists.first[target] == NONE:
        lists.first[target] = lists.first[source]
    else:
        lists.following[lists.last[target]] = lists.first[source]
    lists.last[target] = lists.last[source]
    forget(lists, source)


@lean_kernel
def note_heirs(lists: IdLists, heirs: Ints) -> None:
    """For each row of the snapshot that has not been deleted, write the slot it is now in."""
    for slot in range(len(lists.first)):
        row = lists.first[slot]
        while row != NONE:
            heirs[row] = slot
            row = lists.following[row]
