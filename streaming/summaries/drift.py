"""Measures how far back the stream still looks as it does now."""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import vector_kernel

BLOCK = 200  # points in each sample
_KEPT_BLOCKS = 8
_ANCHORS = 10  # from each of two samples; their cells make the histograms that are compared
# The divergence (0 to 1) from which samples differ. Between samples of one distribution it is 0,
# with a standard deviation near 0.016.
TOLERANCE = 0.08
_JUMP, _CLEARLY = 2 * TOLERANCE, 0.04  # between consecutive samples; between two divergences
_BURSTY, _JUMP_WEIGHT, _CALM_WEIGHT = 0.25, 0.1, 0.002  # a mean of returns, and its steps


class History(NamedTuple):
    """Past samples at ages that roughly double, and the latest points."""

    latest: Floats  # (features, BLOCK), written in a ring
    blocks: Floats
    taken_at: Ints  # the arrival count at each block's end; 0 if none is there yet
    reviews: Ints
    returns: Floats  # how often a jump has led back to how the stream once looked


def new_history(n_features: int) -> History:
    return History(
        np.zeros((n_features, BLOCK)),
        np.zeros((_KEPT_BLOCKS, n_features, BLOCK)),
        np.zeros(_KEPT_BLOCKS, np.int64),
        np.zeros(1, np.int64),
        np.zeros(1),
    )


def record(history: History, points: Floats, seen: int) -> None:
    """Note points whose last is arrival number `seen`; they must not pass a multiple of BLOCK
    unless they fill the block after it."""
    end = (seen - 1) % BLOCK + 1
    tail = points[-end:]
    history.latest[:, end - len(tail) : end] = tail.T


def horizon(history: History, seen: int) -> float:
    """The age, in points, at which the stream differs by TOLERANCE; infinite if it never does.

    It is infinite too while the stream comes in bursts of kinds that recur: those are not drift.
    Call this when a block is complete. The block is then kept.
    """
    scratch = np.empty((2, BLOCK)), np.empty(BLOCK, np.int64), np.empty((2, 2 * _ANCHORS))
    blocks = np.argsort(-history.taken_at)[: np.count_nonzero(history.taken_at)].tolist()
    divergences = (_divergence(history.latest, history.blocks[each], *scratch) for each in blocks)
    alike, result, weight, has_returned = 0, np.inf, _CALM_WEIGHT, False
    for block, divergence in zip(blocks, divergences, strict=True):
        age = seen - int(history.taken_at[block])
        if divergence > TOLERANCE:
            # Under steady drift, the divergence grows with the square of the age.
            result = max(alike, age * (TOLERANCE / divergence) ** 0.5)
            if not alike and divergence > _JUMP:
                weight = _JUMP_WEIGHT
                has_returned = min(divergences, default=1) < divergence - _CLEARLY
            break
        alike = age
    history.returns[0] += weight * (has_returned - history.returns[0])
    history.reviews[0] += 1
    number = int(history.reviews[0])
    # As in the Towers of Hanoi, block i is replaced at every 2^(i + 1)-th review.
    trailing_zeros = (number & -number).bit_length() - 1
    block = min(trailing_zeros, _KEPT_BLOCKS - 1)
    history.blocks[block], history.taken_at[block] = history.latest, seen
    return np.inf if history.returns[0] > _BURSTY else result


@vector_kernel
def _divergence(new: Floats, old: Floats, scratch: Floats, cells: Ints, counts: Floats) -> float:
    """The chi-squared distance of two samples' histograms, less its value by chance."""
    distances, shortest, stride = scratch[0], scratch[1], BLOCK // _ANCHORS
    for side in range(2):
        sample = old if side else new
        for cell in range(2 * _ANCHORS):
            anchors, counts[side, cell] = (old if cell % 2 else new), 0.0
            for point in range(BLOCK):
                distances[point] = 0
            for i in range(len(new)):
                anchor = anchors[i, cell // 2 * stride]
                for point in range(BLOCK):
                    distances[point] += (sample[i, point] - anchor) ** 2
            for point in range(BLOCK):
                closer = (cell == 0) | (distances[point] < shortest[point])
                cells[point] = cell if closer else cells[point]
                shortest[point] = distances[point] if closer else shortest[point]
        for point in range(BLOCK):
            counts[side, cells[point]] += point % stride != 0  # anchors would count for themselves
    total = 1.0
    for cell in range(2 * _ANCHORS):
        both = counts[0, cell] + counts[1, cell]
        if both > 0:
            total += (counts[0, cell] - counts[1, cell]) ** 2 / both - 1
    return total / (2 * (BLOCK - _ANCHORS))
