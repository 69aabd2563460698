"""Dynamic time warping within a band, from one series to several others side by side."""

import numpy as np

from chameleon.runtime import lanes
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.lanes import WIDTH

_CHECK_EVERY = 8  # steps, whether all have gone past the farthest


def warped(
    query: Floats, values: Floats, lengths: Ints, chosen: Ints, band: int, farthest: float
) -> Floats:
    """The distances to the chosen series; those beyond `farthest` may be given up, as infinity.

    `query` is (steps, channels). Unequal lengths widen the band by their difference.
    """
    order, squares = np.argsort(lengths[chosen], kind="stable"), np.empty(len(chosen))
    most = farthest**2 if 1e-100 < farthest < 1e150 else np.inf
    scratch = np.empty((values[0].size, WIDTH)), np.empty((values.shape[1] + 1, WIDTH))
    _warp_all(query, values, lengths, chosen[order], band, most, *scratch, squares)
    distances = np.empty(len(chosen))
    distances[order] = np.sqrt(squares)
    return distances


@lean_kernel
def _warp_all(
    query: Floats,
    values: Floats,
    lengths: Ints,
    chosen: Ints,
    band: int,
    most: float,
    others: Floats,
    ways: Floats,
    squares: Floats,
) -> None:
    start, channels = 0, values.shape[2]
    while start < len(chosen):
        length, stop = lengths[chosen[start]], start + 1
        while stop < min(start + WIDTH, len(chosen)) and lengths[chosen[stop]] == length:
            stop += 1
        for lane in range(WIDTH):
            series = chosen[min(start + lane, stop - 1)]  # spare lanes repeat the last
            for step in range(length):
                for channel in range(channels):
                    others[step * channels + channel, lane] = values[series, step, channel]
        is_finished = _warp(query, others, length, band, most, ways)
        for at in range(start, stop):
            squares[at] = ways[length, at - start] if is_finished else np.inf
        start = stop


@lean_kernel
def _warp(query: Floats, others: Floats, length: int, band: int, most: float, ways: Floats) -> bool:
    """`ways[j + 1]` becomes the cost of matching the query so far with the first j + 1 steps."""
    for j in range(length + 1):
        lanes.store(ways, j, lanes.spread(np.inf if j else 0.0))
    behind, ahead = band + max(len(query) - length, 0), band + max(length - len(query), 0)
    channels = query.shape[1]
    for i in range(len(query)):
        first = max(i - behind, 0)
        diagonal = lanes.load(ways, first)
        least = left = lanes.spread(np.inf)
        lanes.store(ways, first, left)
        for j in range(first, min(i + ahead + 1, length)):
            cost, above = lanes.spread(0.0), lanes.load(ways, j + 1)
            for channel in range(channels):
                gap = lanes.load(others, j * channels + channel) - lanes.spread(query[i, channel])
                cost = cost + gap * gap
            left = cost + lanes.minimum(lanes.minimum(diagonal, above), left)
            lanes.store(ways, j + 1, left)
            diagonal, least = above, lanes.minimum(least, left)
        if i % _CHECK_EVERY == 0 and lanes.least(least) > most:
            return False
    return True
