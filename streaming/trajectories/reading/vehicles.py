"""Tells by content whether a column called `id` names vehicles, or merely numbers the rows."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from chameleon.runtime.arrays import Floats, Ints
from chameleon.tables import Table
from chameleon.tables.cells import plain_name

_IDENTIFIER = re.compile(r".*(id|identifier|name|no|number|key|code|plate)")
_FEWEST_ROWS = 10  # for the positions to be evidence
_TRACK_STEP = 0.5  # of the step between unrelated fixes


def vehicle_column(
    sample: Table, id_column: int, free: Sequence[int], places: Floats
) -> int | None:
    """`id_column`, another of the `free` columns, or None if each file is one vehicle.

    An id that never repeats in a file gives way to whatever joins the fixes into shorter tracks.
    """
    files = np.cumsum(np.diff(sample.lines, prepend=0) < 0)
    first_ids = sample.text(id_column)[: np.sum(files == 0)]
    if len(first_ids) < _FEWEST_ROWS or len(first_ids.unique()) < len(first_ids):
        return id_column
    others = [c for c in free if _IDENTIFIER.fullmatch(plain_name(sample.schema.names[c]))]
    groupings: dict[int | None, Ints] = {
        column: pd.factorize(sample.text(column).to_pandas())[0] for column in (id_column, *others)
    }
    groupings[None] = files
    steps = {column: _mean_step(places, groups) for column, groups in groupings.items()}
    best = min(steps, key=steps.__getitem__)
    unrelated = _mean_step(np.random.default_rng(0).permutation(places), np.zeros_like(files))
    return best if steps[best] < _TRACK_STEP * unrelated else id_column


def _mean_step(places: Floats, groups: Ints) -> float:
    """Degrees from a fix to the next of its group; infinite if most fixes have no next."""
    usable = np.flatnonzero((np.abs(places) <= (180, 90)).all(axis=1) & places.all(axis=1))
    order = usable[np.argsort(groups[usable], kind="stable")]
    steps = np.hypot(*np.diff(places[order], axis=0).T)[np.diff(groups[order]) == 0]
    return float(steps.mean()) if 2 * len(steps) >= max(len(order), 1) else np.inf
