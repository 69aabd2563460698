"""An order of rows that follows their values, so that samples and sums ignore a file's order."""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.search.distinct import distinct_places

_GAP = np.finfo(np.float64).tiny  # unlike NaN, it equals itself


def distinct_with_gaps(rows: Floats) -> tuple[Ints, Ints]:
    """One row of each kind, and every row's place among those."""
    return distinct_places(np.ascontiguousarray(np.nan_to_num(rows, nan=_GAP), np.float64))


def in_own_order(rows: Floats) -> Floats:
    return rows[np.argsort(distinct_with_gaps(rows)[1])] if rows.size else rows
