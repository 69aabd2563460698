"""Tells the steps of a wide table of series from the numbers beside them, such as ids and sums."""

import re

import numpy as np

from chameleon.runtime.arrays import Floats
from chameleon.tables import time_names
from chameleon.tables.table import Table, TableError
from chameleon.tables.totals import are_sums

_FEWEST_STEPS, _SAMPLE_ROWS = 3, 200
_USUAL_CHANGE, _LEAP = 2, 10  # times the largest change between other steps


def are_named_by_times(table: Table, columns: list[int]) -> bool:
    count = sum(bool(time_names.AS_NAME.fullmatch(table.name(column))) for column in columns)
    return count >= _FEWEST_STEPS and 2 * count > len(columns)


def reasons_beside_steps(table: Table, columns: list[int]) -> dict[int, str]:
    """Why each of these columns that is no step of the series is not."""
    sample = table[:_SAMPLE_ROWS]
    try:
        reasons = dict.fromkeys(
            _unnumbered(sample, columns), "not numbered or dated as the steps are"
        )
        steps = [column for column in columns if column not in reasons]
        values = sample.numbers(steps, gaps=True)
    except TableError:  # which is told when the steps are read
        return {}
    if len(steps) > _FEWEST_STEPS and _begins_with_ids(values):
        reasons[steps.pop(0)] = "whole numbers far from the steps, like ids"
        values = values[:, 1:]
    for at in (0, -1) if len(steps) > _FEWEST_STEPS else ():
        if _is_sum_of_rest(values, at):
            reasons[steps[at]] = "the sum of the steps"
    return reasons


def _unnumbered(table: Table, columns: list[int]) -> list[int]:
    """Those named without a digit among steps that have one, but for a baseline before them."""
    others = [column for column in columns if not re.search(r"\d", table.name(column))]
    steps = sorted({*columns} - {*others})
    if len(steps) < _FEWEST_STEPS or len(steps) <= len(others):
        return []
    if steps[0] - 1 in others and not are_named_by_times(table, steps):
        changes = _changes(table.numbers([steps[0] - 1, *steps], gaps=True))
        if changes[0] <= _USUAL_CHANGE * changes[1:].max():
            others.remove(steps[0] - 1)
    return others


def _changes(values: Floats) -> Floats:
    """The typical change from each column to the next."""
    return np.median(np.nan_to_num(np.abs(np.diff(values))), axis=0)


def _begins_with_ids(values: Floats) -> bool:
    first = values[:, 0]
    if (first != first.round()).any() or len(np.unique(first)) < max(len(first), _FEWEST_STEPS):
        return False
    changes = _changes(values[:, :-1])  # the last column may be a sum
    return bool(changes[0] > _LEAP * changes[1:].max() > 0)


def _is_sum_of_rest(values: Floats, at: int) -> bool:
    rest = np.delete(values, at, axis=1)
    is_telling = (np.nan_to_num(rest) != 0).sum(axis=1) > 1
    is_sum = are_sums(values[:, at], np.nansum(rest, axis=1))[is_telling]
    return len(is_sum) >= _FEWEST_STEPS and bool(is_sum.mean() > 0.9)
