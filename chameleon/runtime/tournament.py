"""The least of many changing keys. Node i of the array holds the lesser of nodes 2i and 2i + 1."""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel

WINNER = 1  # the node that holds the least key


def new_tournament(capacity: int) -> Floats:
    return np.full(2 * capacity, np.inf)


def keys_of(tournament: Floats, slots: Ints) -> Floats:
    return tournament[len(tournament) // 2 + slots]


@lean_kernel
def set_key(tournament: Floats, slot: int, key: float) -> None:
    node = len(tournament) // 2 + slot
    while node and tournament[node] != key:
        tournament[node] = key
        key = min(key, tournament[node ^ 1])
        node >>= 1


@lean_kernel
def least(tournament: Floats) -> tuple[int, float]:
    """The slot with the least key, and that key."""
    node, capacity = WINNER, len(tournament) // 2
    while node < capacity:
        node = 2 * node + (tournament[2 * node + 1] < tournament[2 * node])
    return node - capacity, tournament[node]
