"""Chooses the revisits that stand for a period: the confidence test and the KL stopping rule."""

from typing import NamedTuple

import numpy as np
from scipy.stats import entropy

from chameleon.runtime.arrays import Floats, Ints
from streaming.trajectories.hotspots.grid import boxes_around

_MOST_BLOCKS = 10_000  # the divergence after each one takes a pass over all cells


class Selection(NamedTuple):
    """The chosen revisits, and the curves, which have a value for each block with positions."""

    rows: Ints
    blocks: Ints
    confidence: Floats
    divergence: Floats  # NaN until the first revisit
    stop: int | None  # a position in the curves; None if the rule never held and all blocks count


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
    first_seen = np.full(len(places), never)
    np.minimum.at(first_seen, place, step)
    revisit = step > first_seen[place]
    first_revisited = np.full(len(places), never)
    np.minimum.at(first_revisited, place[revisit], step[revisit])
    boxes = boxes_around(places)
    found = np.searchsorted(places, boxes).clip(max=len(places) - 1)
    first_covered = np.where(places[found] == boxes, first_revisited[found], never).min(axis=1)

    def running_count(steps: Ints) -> Ints:
        return np.bincount(steps, minlength=never)[:never].cumsum()

    confidence = running_count(np.maximum(step, first_covered[place])) / running_count(step)
    divergence = _divergences(place, step, revisit)
    stop = stopping_step(confidence, divergence, least_confidence)
    rows = np.flatnonzero(revisit & (step <= (never if stop is None else stop)))
    return Selection(rows, numbers, confidence, divergence, stop)


def stopping_step(confidence: Floats, divergence: Floats, least_confidence: float) -> int | None:
    """The first local minimum of the divergence with enough confidence."""
    before, here, after = divergence[:-2], divergence[1:-1], divergence[2:]
    is_minimum = (here < before) & (here <= after)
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
