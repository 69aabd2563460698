"""Offers many rows to many queries at once, by one float32 matrix product."""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel, lean_vector_kernel
from chameleon.search.keys import offer

_QUERIES_PER_PRODUCT = 256
_RUN = 32  # candidates that are passed over together, if none is near enough


class Candidates(NamedTuple):
    rows: Ints  # in the table of points
    ids: Ints  # what is offered for each
    components: Ints  # a query passes over those of its owner


def candidates_at(rows: Ints) -> Candidates:
    """Offered under their own positions in `rows`, to every query."""
    return Candidates(rows, np.arange(len(rows)), np.zeros(len(rows), np.int32))


@kernel
def compare(
    queries: Floats,
    chosen: Ints,
    places: Ints,
    owners: Ints,
    points: Floats,
    candidates: Candidates,
    origin: Floats,
    best: Floats,
) -> None:
    """Offer the candidates to each chosen query, whose owner and keys are at its place.

    Lengths are taken from `origin`, which should be near, so that float32 loses little.
    """
    rows, ids, components = candidates
    targets, target_squares = _offsets(points, rows, origin)
    for head in range(0, len(chosen), _QUERIES_PER_PRODUCT):
        sources, squares = _offsets(queries, chosen[head : head + _QUERIES_PER_PRODUCT], origin)
        products = np.dot(sources, targets.T)
        for row in range(len(sources)):
            place, costs = places[head + row], products[row]
            _to_costs(costs, squares[row], target_squares)
            for start in range(0, len(rows), _RUN):
                if not _any_below(costs[start : start + _RUN], np.float32(best[place, -1])):
                    continue
                for i in range(start, min(start + _RUN, len(rows))):
                    if costs[i] < best[place, -1] and components[i] != owners[place]:
                        offer(best, place, np.float64(costs[i]), ids[i])


def nearest_candidates(
    queries: Floats, chosen: Ints, points: Floats, rows: Ints, origin: Floats, k: int
) -> Floats:
    """The keys of each chosen query's `k` nearest, by their positions in `rows`."""
    best, nobody = np.full((len(chosen), k), np.inf), np.full(len(chosen), -1, np.int32)
    places = np.arange(len(chosen))
    compare(queries, chosen, places, nobody, points, candidates_at(rows), origin, best)
    return best


@kernel
def _offsets(points: Floats, rows: Ints, origin: Floats) -> tuple[Floats, Floats]:
    offsets = np.empty((len(rows), len(origin)), np.float32)
    squares = np.empty(len(rows), np.float32)
    for i in range(len(rows)):
        squares[i] = _subtract(points[rows[i]], origin, offsets[i])
    return offsets, squares


@lean_vector_kernel
def _subtract(point: Floats, origin: Floats, offset: Floats) -> np.float32:
    square = np.float32(0)
    for column in range(len(origin)):
        offset[column] = difference = np.float32(point[column] - origin[column])
        square += difference * difference
    return square


@lean_vector_kernel
def _to_costs(products: Floats, square: float, target_squares: Floats) -> None:
    for i in range(len(products)):
        products[i] = abs(square + target_squares[i] - (products[i] + products[i]))


@lean_vector_kernel
def _any_below(costs: Floats, bound: np.float32) -> bool:
    found = False
    for i in range(len(costs)):
        found |= costs[i] < bound
    return found
