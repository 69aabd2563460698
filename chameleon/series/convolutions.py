"""Describes series by how they respond to many small filters, as MiniRocket does.

A filter has nine taps, spaced near or far: three weigh 2 and the rest -1. What is kept of its
response does not depend on where in the series a pattern lies (Dempster, Schmidt and Webb, 2021).
"""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_vector_kernel
from chameleon.series.forms import Series

TAPS, LEVELS = 9, 2
_ROUNDING = 1e-4  # so that a flat stretch is clearly on one side of a level


class Filters(NamedTuple):
    weights: Floats  # (filters, TAPS), float32
    spacings: Ints
    channels: Ints
    overhang: Ints  # 1 if the filter also stands where it reaches past the series' ends
    levels: Floats  # (filters, LEVELS), float32

    def responses(self, series: Series) -> Floats:
        """(series, filters, LEVELS + 1): the share of steps above each level, and the peak."""
        values, margin = _with_margins(series, self.spacings)
        found = np.empty((len(values), len(self.spacings), LEVELS + 1), np.float32)
        _respond(self, values, series.lengths, margin, np.empty(values.shape[2], np.float32), found)
        return found


def draw_filters(sample: Series, count: int, rng: np.random.Generator) -> Filters:
    """Their levels are their responses at random steps of the sample."""
    taps = np.array([2] * 3 + [-1] * (TAPS - 3), np.float32)
    weights = rng.permuted(np.tile(taps, (count, 1)), axis=1)
    widest = max((np.median(sample.lengths) - 1) / (TAPS - 1), 1)
    spacings = (widest ** rng.random(count)).astype(np.int64)
    channels, overhang = rng.integers(sample.values.shape[2], size=count), np.arange(count) % 2
    rows = rng.integers(len(sample.lengths), size=(count, LEVELS))
    lengths, reach = sample.lengths[rows], (TAPS // 2 * spacings * (1 - overhang))[:, None]
    edges = np.where(lengths > 2 * reach + 1, reach, 0)
    steps = edges + (rng.random(rows.shape) * (lengths - 2 * edges)).astype(np.int64)
    values, margin = _with_margins(sample, spacings)
    taps = margin + steps[..., None] + spacings[:, None, None] * (np.arange(TAPS) - TAPS // 2)
    under = values[rows[..., None], channels[:, None, None], taps]
    levels = np.einsum("flt,ft->fl", under, weights) + np.float32(_ROUNDING)
    return Filters(weights, spacings, channels, overhang, levels)


def _with_margins(series: Series, spacings: Ints) -> tuple[Floats, int]:
    """(series, channels, steps) in float32, with zeros as far as any filter reaches."""
    margin, values = TAPS // 2 * int(spacings.max()), series.values.clip(-1e12, 1e12)
    padded = np.pad(values.transpose(0, 2, 1), ((0, 0), (0, 0), (margin, margin)))
    return np.ascontiguousarray(padded, np.float32), margin


@lean_vector_kernel
def _respond(
    filters: Filters, values: Floats, lengths: Ints, margin: int, scratch: Floats, found: Floats
) -> None:
    weights, spacings, channels, overhang, levels = filters
    for row in range(len(values)):
        for each in range(len(spacings)):
            reach = TAPS // 2 * spacings[each]
            edge = reach if not overhang[each] and lengths[row] > 2 * reach + 1 else 0
            count, start = lengths[row] - 2 * edge, margin + edge - reach
            steps, spacing = values[row, channels[each], start:], np.uint64(spacings[each])
            for step in range(np.uint64(count)):
                total = np.float32(0)
                for tap in range(TAPS):
                    total += weights[each, tap] * steps[step + np.uint64(tap) * spacing]
                scratch[step] = total
            first, second, peak = np.float32(0), np.float32(0), scratch[0]
            for step in range(count):
                first += np.float32(scratch[step] > levels[each, 0])
                second += np.float32(scratch[step] > levels[each, 1])
                peak = max(peak, scratch[step])
            found[row, each, 0], found[row, each, 1] = first / count, second / count
            found[row, each, LEVELS] = peak
