"""Chooses the revisits that stand for a period: the confidence test and the KL stopping rule."""

from typing import NamedTuple

import numpy as np
from scipy.stats import entropy

from chameleon.runtime.arrays import Floats, Ints
from streaming.trajectories.hotspots.grid import cells_of, neighbours_among

_MOST_BLOCKS = 10_000  # the divergence after each one takes a pass over all cells
_FINER_CELLS, _COARSEST_CELL = (125.0, 250.0, 500.0), 1_000.0
_REVISITED = 0.6
_LEVELLED = 0.1  # of the highest divergence so far


class Selection(NamedTuple):
    """The chosen revisits, and the curves, which have a value for each block with positions."""

    rows: Ints
    blocks: Ints
    confidence: Floats
    divergence: Floats  # NaN until the first revisit
    stop: int | None  # a position in the curves; None if the rule never held and all blocks count


def are_revisits(cells: Ints, blocks: Ints) -> np.ndarray:
    """Which positions lie in a cell that was occupied in an earlier block."""
    places, place = np.unique(cells, return_inverse=True)
    first_seen = np.full(len(places), blocks.max())
    np.minimum.at(first_seen, place, blocks)
    return blocks > first_seen[place]


def fitting_cell(xy: Floats, blocks: Ints) -> float:
    """The finest cell, in metres, at which most positions are still revisits."""
    for size in _FINER_CELLS:
        if are_revisits(cells_of(xy, size), blocks).mean() >= _REVISITED:
            return size
    return _COARSEST_CELL


def select_revisits(cells: Ints, blocks: Ints, least_confidence: float) -> Selection:
    """Select among positions given by their cell and their block number, in any order."""
    places, place = np.unique(cells, return_inverse=True)
    numbers, step = np.unique(blocks, return_inverse=True)
    if len(numbers) > _MOST_BLOCKS:
        raise ValueError(
            f"a period has {len(numbers):,} blocks with positions, over the limit of "
            f"{_MOST_BLOCKS:,}; pass a longer --block or a shorter --period"
        )
    never = len(numbers)
    revisit = are_revisits(cells, step)
    first_revisited = np.full(len(places), never)
    np.minimum.at(first_revisited, place[revisit], step[revisit])
    around = neighbours_among(places)
    first_covered = np.where(around >= 0, first_revisited[around], never).min(axis=1)

    def running_count(steps: Ints) -> Ints:
        return np.bincount(steps, minlength=never)[:never].cumsum()

    confidence = running_count(np.maximum(step, first_covered[place])) / running_count(step)
    divergence = _divergences(place, step, revisit)
    stop = stopping_step(confidence, divergence, least_confidence)
    rows = np.flatnonzero(revisit & (step <= (never if stop is None else stop)))
    return Selection(rows, numbers, confidence, divergence, stop)


def stopping_step(confidence: Floats, divergence: Floats, least_confidence: float) -> int | None:
    """The first step with enough confidence at which the divergence has levelled off."""
    # Revisits become nearly all positions, so the curve sinks towards 0 with no strict minimum.
    before, here, after = divergence[:-2], divergence[1:-1], divergence[2:]
    tolerance = _LEVELLED * np.fmax.accumulate(divergence)[1:-1]
    is_minimum = (here < before) & (here - after < tolerance)
    steps = np.flatnonzero(is_minimum & (confidence[1:-1] >= least_confidence))
    return int(steps[0]) + 1 if len(steps) else None


def _divergences(place: Ints, step: Ints, revisit: np.ndarray) -> Floats:
    seen, revisited = np.zeros((2, place.max(initial=0) + 1))
    sizes = np.bincount(step)
    curve = np.full(len(sizes), np.nan)
    for index, rows in enumerate(np.split(np.argsort(step), sizes.cumsum()[:-1])):
        np.add.at(seen, place[rows], 1)
        np.add.at(revisited, place[rows], revisit[rows])
        if (shared := revisited > 0).any():
            curve[index] = entropy(revisited[shared], seen[shared])
    return curve
