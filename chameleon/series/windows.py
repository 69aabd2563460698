"""Where a recording starts and stops is often chance, and should then part no series.

Series are cropped in the ways that the set itself varies. What that changes counts for less.
"""

from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.series.forms import Series, without_levels

_SHIFTS = (0.07, 0.12, 0.19, 0.23, 0.3)  # shares of a series; uneven, so that no period fits all
_RANK = 3  # a later stretch's best match must beat the start's match of this rank
_RIDGE = 0.3  # times the mean variance of the changes: an axis with less is hardly damped
_BLUR = 2.0  # times what shifting moves a coordinate
_BLUR_FREQUENCY = 100.0  # radians in the blur's width, so that near series scatter apart


class Crops(NamedTuple):
    series: Series
    sources: Ints
    matches: Floats  # as `_shifted_matches` gives


def draw_crops(sample: Series, tries: int, rng: np.random.Generator) -> Crops:
    """Series cut to the length of others, and at a random start if theirs is arbitrary."""
    sources = np.arange(tries) * len(sample.lengths) // tries
    whole, matches = sample.lengths[sources], _shifted_matches(sample, sources)
    is_shifted = matches > 0
    lengths = np.minimum(whole, rng.choice(sample.lengths, tries))
    lengths -= (is_shifted * lengths * rng.uniform(0, max(_SHIFTS), tries)).astype(np.int64)
    starts = is_shifted * rng.integers(whole - lengths + 1)
    cut, steps = lengths < whole, np.arange(lengths.max())
    values = sample.values[sources[cut, None], (starts[cut, None] + steps) % whole[cut, None]]
    values[steps >= lengths[cut, None]] = 0
    return Crops(Series(values, lengths[cut]), sources[cut], matches[cut])


def _shifted_matches(sample: Series, rows: Ints) -> Floats:
    """The correlation of each row's later stretches with the likest starts of other series.

    It is 0 where the row's own start is matched better, as it is if series are aligned.
    """
    length = int(np.quantile(sample.lengths, 0.25))
    shifts = np.ceil(np.multiply(_SHIFTS, length)).astype(np.int64)
    if (width := length - shifts.max()) < 2:
        return np.zeros(len(rows))

    def shapes(values: Floats) -> Floats:
        centred = (values - values.mean(axis=1, keepdims=True)).reshape(len(values), -1)
        return centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-300)

    values = without_levels(sample)[0].values
    heads = shapes(values[:, :width])

    def match(shift: int, rank: int) -> Floats:
        correlations = shapes(values[rows, shift : shift + width]) @ heads.T
        correlations[np.arange(len(rows)), rows] = -1
        return np.sort(correlations, axis=1)[:, -min(rank, len(heads))]

    later = np.median([match(shift, 1) for shift in shifts], axis=0)
    return np.where(later > match(0, _RANK).clip(0), later, 0)


class Damping:
    """A symmetric map that shrinks each axis by how much cropping changes features along it.

    With less `trust`, from 0 to 1, that the crops are like the set's own series, less is damped.
    """

    def __init__(self, changes: Floats, trust: float) -> None:
        variances, mixtures = np.linalg.eigh((changes @ changes.T).astype(np.float64))
        ridge = _RIDGE * variances.mean() / trust if len(changes) else 0
        kept = variances > 1e-3 * ridge
        self._axes = changes.T @ (mixtures[:, kept] / np.sqrt(variances[kept])).astype(np.float32)
        self._losses = (1 - np.sqrt(ridge / (variances[kept] + ridge))).astype(np.float32)

    def __call__(self, rows: Floats) -> Floats:
        return rows - (rows @ self._axes * self._losses) @ self._axes.T


class Blur:
    """Scatters coordinates by more than shifting moves them, the same way at every call.

    Clustering has no scale of its own, so it would cut up any trace of phase, however faint.
    """

    def __init__(self, moves: Floats, tries: int, rng: np.random.Generator) -> None:
        self._width = _BLUR * np.sqrt(2 * (moves**2).sum() / tries / moves.shape[1])
        self._waves = rng.normal(size=(moves.shape[1], moves.shape[1]))
        self._waves *= _BLUR_FREQUENCY / (self._width or 1)

    def __call__(self, coordinates: Floats) -> Floats:
        return coordinates + self._width * np.sin(coordinates @ self._waves)
