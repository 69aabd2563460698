"""Tells from the fixes themselves which column, if any, names the vehicles."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from chameleon.tables import TableError
from chameleon.tables.cells import plain_name
from streaming.trajectories.reading.sample import SampledFixes
from streaming.trajectories.reading.steps import Steps

_IDENTIFIER = re.compile(r".*(id|identifier|name|no|number|key|code|plate)")
_MEASUREMENT = r"[-+]?\d*[.,]\d*[1-9]\d*"
_FEWEST_ROWS = 10  # for the positions to be evidence
_SHORTER = 0.5  # of the mean step, for one grouping to beat another
_MOST_UNNAMED = 0.1  # of the fixes, which would be dropped
_INTERLEAVED = 0.2  # of a track's steps, at which the value changes
_BREAK = 20  # times the step that nine in ten stay under


def vehicle_column(fixes: SampledFixes, names: Sequence[str], named: int | None) -> int | None:
    """`named`, which has a usual name, unless another does better; None if files are vehicles.

    It is a `TableError` if a file, or most of a fleet, leaps to and fro whatever the column.
    """
    ids = fixes.files if named is None else fixes.cells[named]
    if named is not None and plain_name(names[named]) == "id" and _numbers_rows(fixes, ids):
        by_file = _steps(fixes, fixes.files)
        if (column := _best_column(fixes, names, by_file)) is not None:
            return column
        shuffled = np.random.default_rng(0).permutation(fixes.places)
        unrelated = Steps(fixes.times, shuffled, np.zeros_like(by_file.tracks))
        is_track = by_file.mean_length < _SHORTER * unrelated.mean_length
        return None if is_track and not by_file.mostly_leaps else named
    steps = _steps(fixes, ids)
    in_doubt = named is None or steps.mostly_leaps
    if in_doubt and (column := _best_column(fixes, names, steps)) is not None:
        named, ids = column, fixes.cells[column]
        steps = _steps(fixes, ids)
    if len(steps.leaping) and (named is None or steps.mostly_leaps):
        shown = ", ".join(map(repr, ids.unique()[steps.leaping[:3]]))
        as_is = "file" if named is None else names[named]
        raise TableError(
            f"the fixes of {shown} leap to and fro, as if they came from several vehicles, and no "
            "column tells those apart; name one with --columns vehicle=COLUMN, or pass "
            f"--columns vehicle={as_is} to take them as they are"
        )
    return named


def shared_ids(fixes: SampledFixes, column: int) -> list[str]:
    """The ids whose tracks leap to and fro."""
    ids = fixes.cells[column]
    return [name for name in ids.unique()[_steps(fixes, ids).leaping] if name]


def _steps(fixes: SampledFixes, ids: pd.Series) -> Steps:
    return Steps(fixes.times, fixes.places, pd.factorize(ids)[0])


def _numbers_rows(fixes: SampledFixes, ids: pd.Series) -> bool:
    repeats = pd.MultiIndex.from_arrays([fixes.files, ids]).has_duplicates
    return len(ids) >= _FEWEST_ROWS and not repeats


def _best_column(fixes: SampledFixes, names: Sequence[str], mixed: Steps) -> int | None:
    """Of the columns that untangle the `mixed` tracks, the coarsest that no other clearly beats."""
    looks_like_id = {c for c in fixes.cells if _IDENTIFIER.fullmatch(plain_name(names[c]))}
    found = {}
    for column, cells in fixes.cells.items():
        if (cells == "").mean() > _MOST_UNNAMED or cells.str.fullmatch(_MEASUREMENT).mean() > 0.5:
            continue
        steps = _steps(fixes, cells)
        if steps.mean_length == np.inf or steps.mostly_leaps:
            continue
        if _untangles(steps, mixed) or _follow_each_other(steps, mixed, column in looks_like_id):
            found[column] = steps
    best = None
    for column in sorted(found, key=lambda c: (len(found[c].sizes), c not in looks_like_id, c)):
        if best is None or _beats(found[column], found[best], best in looks_like_id):
            best = column
    return best


def _beats(finer: Steps, coarser: Steps, is_coarser_an_id: bool) -> bool:
    """Whether some of the coarser tracks are themselves several vehicles."""
    n_added = len(finer.sizes) - len(coarser.sizes)
    if coarser.returns.sum() - finer.returns.sum() > 2 * n_added:
        return True
    is_nested = (coarser.tracks[finer.starts] == coarser.tracks[finer.ends]).all()
    return bool(is_nested or not is_coarser_an_id) and _untangles(finer, coarser)


def _untangles(steps: Steps, mixed: Steps) -> bool:
    """Whether the `mixed` tracks go to and fro between those of `steps`."""
    if mixed.mostly_leaps:
        return True
    changes = steps.tracks[mixed.starts] != steps.tracks[mixed.ends]
    if len(changes) < _FEWEST_ROWS or steps.mean_length >= _SHORTER * mixed.mean_length:
        return False
    if mixed.is_leap[changes].sum() > changes.sum() / 2:
        return True
    # At a pace that one vehicle could keep, the values may name its places or its states.
    return bool(changes.mean() > _INTERLEAVED and steps.mean_length > 0)


def _follow_each_other(steps: Steps, mixed: Steps, looks_like_id: bool) -> bool:
    """Whether the `mixed` tracks break where the value changes."""
    changes = steps.tracks[mixed.starts] != steps.tracks[mixed.ends]
    if not changes.any():
        return False
    is_break = mixed.is_impossible[changes]
    if looks_like_id and steps.mean_length > 0:
        is_break |= mixed.lengths[changes] > _BREAK * np.quantile(steps.lengths, 0.9)
    return bool(is_break.mean() > 0.5)
