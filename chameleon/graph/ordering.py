"""An order of the vertices that follows from the links alone, and not from their numbers."""

from weakref import WeakKeyDictionary

import numpy as np

from chameleon.graph.structure import SEVERED, Graph
from chameleon.runtime.arrays import Csr, Ints
from chameleon.runtime.kernels import inlined, lean_kernel
from chameleon.runtime.threads import map_ranges

_ROWS_PER_TASK = 32_768
_MOST_WORK, _ROUNDS = 3_000_000, (3, 8)  # edges times rounds; the fewest and most rounds
_known: WeakKeyDictionary[Graph, Ints] = WeakKeyDictionary()


def structural_order(graph: Graph) -> Ints:
    """By a hash of each vertex's surroundings. Vertices that look alike keep their own order."""
    if graph not in _known:  # several stages ask
        _known[graph] = _by_hash(graph)
    return _known[graph]


def _by_hash(graph: Graph) -> Ints:
    hashes = np.zeros(graph.n_vertices, np.uint32)
    for _ in range(int(np.clip(_MOST_WORK // (len(graph.indices) + 1), *_ROUNDS))):
        hashes = _refined(graph, hashes)
    keys = hashes.astype(np.uint64) << np.uint64(32) | np.arange(len(hashes), dtype=np.uint64)
    return np.sort(keys).astype(np.uint32).astype(np.int64)


def _refined(graph: Graph, hashes: Ints) -> Ints:
    refined, bits = np.empty_like(hashes), graph.weights.view(np.uint32)
    map_ranges(
        lambda a, b: _refine(graph.csr, bits, hashes, a, b, refined), len(hashes), _ROWS_PER_TASK
    )
    return refined


@inlined
def mixed(value: int | np.integer) -> np.uint64:
    """Scatters the bits of a 64-bit number."""
    product = np.uint64(value) * np.uint64(0x9E3779B97F4A7C15)
    return (product ^ (product >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(32)


@lean_kernel
def _refine(csr: Csr, bits: Ints, hashes: Ints, start: int, stop: int, refined: Ints) -> None:
    indptr, indices, weights = csr
    for vertex in range(start, stop):
        total = np.uint64(hashes[vertex])
        for edge in range(np.uint64(indptr[vertex]), np.uint64(indptr[vertex + 1])):
            if weights[edge] > SEVERED:
                total += mixed(np.uint64(hashes[np.uint32(indices[edge])]) + np.uint64(bits[edge]))
        refined[vertex] = mixed(total)


def ranks_in(order: Ints) -> Ints:
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return ranks
