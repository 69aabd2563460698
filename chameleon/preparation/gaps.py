"""Fills a row's gaps from the rows that are most like it in the values that it has."""

from collections.abc import Callable

import numpy as np

from chameleon.preparation.order import distinct_with_gaps
from chameleon.runtime.arrays import Floats
from chameleon.search.coordinates import evenly_spaced

_DONORS, _FEWEST_DONORS, _MOST_VALUES = 2000, 100, 1_000_000
_NEAREST = 5  # odd, so that the median is some donor's value and never lies between two clusters
_ROWS_AT_ONCE = 1024


def donors_among(cells: Floats, encoded: Callable[[Floats], Floats]) -> Floats:
    """A sample of the complete rows or, if those are too few, of all, filled from each other."""
    count = max(min(_DONORS, _MOST_VALUES // cells.shape[1]), _FEWEST_DONORS)
    sample = encoded(cells[evenly_spaced(len(cells), 4 * count)])
    is_complete = ~(gaps := np.isnan(sample)).any(axis=1)
    if 2 * is_complete.sum() >= len(sample):
        return sample[is_complete][evenly_spaced(is_complete.sum(), count)]
    medians = np.ma.median(np.ma.masked_array(sample, gaps), axis=0).filled(0)
    sample = sample[~gaps.all(axis=1)]
    sample = sample[evenly_spaced(len(sample), count)]
    return filled(sample, sample, medians)


def filled(points: Floats, donors: Floats, medians: Floats | None = None) -> Floats:
    """A copy without gaps. With `medians`, as a last resort, the donors may have gaps too."""
    origin = donors[0] if medians is None else medians
    offsets, has = np.nan_to_num(donors - origin).T, ~np.isnan(donors).T
    result, count = points.copy(), min(_NEAREST if medians is None else 3 * _NEAREST, len(donors))
    holed = np.flatnonzero(np.isnan(points).any(axis=1))
    if not len(holed):
        return result
    # Rounding breaks ties between donors, and follows a row's place in its block.
    firsts, places = distinct_with_gaps(points[holed])
    for chosen in np.array_split(holed[firsts], 1 + len(firsts) // _ROWS_AT_ONCE):
        rows = points[chosen] - origin
        known, values = 1.0 - np.isnan(rows), np.nan_to_num(rows)
        costs = known @ offsets**2 - 2 * values @ offsets
        if medians is not None:  # then pairs share different columns, and means must be compared
            costs = (costs + values**2 @ has + 1e-9) / (known @ has + 1e-18)
        nearest = donors[np.argpartition(costs, count - 1)[:, :count]]
        ranked, middles = np.sort(nearest, axis=1), (~np.isnan(nearest)).sum(axis=1) // 2
        guesses = np.take_along_axis(ranked, middles[:, None], axis=1)[:, 0]
        guesses = np.where(np.isnan(guesses), origin, guesses)
        result[chosen] = np.where(known, points[chosen], guesses)
    result[holed] = result[holed[firsts][places]]
    return result
