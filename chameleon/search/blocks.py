"""Splits points with many columns into compact blocks, which can then be skipped whole."""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.search.coordinates import evenly_spaced

BLOCK_SIZE = 512
_SAMPLE = 128
_ITERATIONS = 3


class Blocks(NamedTuple):
    """Each point is also kept as a length and a direction from its block's centre.

    Directions lose little in float32, wherever the block lies and however small it is.
    """

    points: Floats  # (vertices, columns), block after block
    bounds: Ints  # block b holds points[bounds[b]:bounds[b + 1]]
    centres: Floats
    radii: Floats
    lengths: Floats
    directions: Floats  # float32


def build_blocks(points: Floats) -> tuple[Blocks, Ints]:
    """Return the blocks, and which of `points` each of their vertices is."""
    groups, waiting = [], [(np.arange(len(points)), 0)]
    while waiting:
        rows, depth = waiting.pop()
        if len(rows) <= BLOCK_SIZE:
            groups.append(rows)
            continue
        heights = _heights_above_gap(points[rows])
        is_above = heights > 0
        # Heavy tails shed a few points at a time; halving bounds the depth.
        if depth > 2 * len(points).bit_length() or is_above.all() or not is_above.any():
            is_above = heights.argsort(kind="stable").argsort() >= len(rows) // 2
        waiting += [(rows[is_above], depth + 1), (rows[~is_above], depth + 1)]

    order, bounds = np.concatenate(groups), np.cumsum([0, *map(len, groups)])
    points = points[order]
    centres = np.empty((len(groups), points.shape[1]))
    lengths, directions = np.empty(len(points)), np.empty(points.shape, np.float32)
    for block, span in enumerate(map(slice, bounds[:-1], bounds[1:])):
        centres[block] = points[span].mean(axis=0)
        offsets = points[span] - centres[block]
        lengths[span] = _norms(offsets)
        directions[span] = offsets / np.maximum(lengths[span, None], np.finfo(float).tiny)
    radii = np.maximum.reduceat(lengths, bounds[:-1])
    return Blocks(points, bounds, centres, radii, lengths, directions), order


def _norms(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def _heights_above_gap(points: Floats) -> Floats:
    """Signed heights above the plane between two means, fitted to a sample. Changes `points`."""
    points -= points[0].copy()
    sample = points[evenly_spaced(len(points), _SAMPLE)]
    low = sample[_norms(sample).argmax()]
    high = sample[_norms(sample - low).argmax()]
    for _ in range(_ITERATIONS):
        is_above = (sample - (low + high) / 2) @ (high - low) > 0
        if is_above.any() and not is_above.all():
            low, high = sample[~is_above].mean(axis=0), sample[is_above].mean(axis=0)
    return points @ (high - low) - (low + high) / 2 @ (high - low)
