"""Checks that a series is regular, and finds its season and its future times."""

from typing import Any

import numpy as np
import pandas as pd

_BY_MONTHS = {1: "M", 3: "Q", 12: "Y"}
_DAY = pd.Timedelta(days=1)


def regular(series: Any) -> pd.Series:
    """The series in time order, without missing values at its ends, on evenly spaced times."""
    series = pd.Series(series, dtype=np.float64).sort_index()
    series = series[series.ffill().notna() & series.bfill().notna()]
    if len(series) < 3:
        raise ValueError(f"the series is too short: it has {len(series)} values")
    times = series.index
    is_dated = isinstance(times, pd.DatetimeIndex)
    if is_dated and (times.is_month_end.all() or len(set(times.day)) == 1):
        months = np.diff(times.year * 12 + times.month).min()
        if months in _BY_MONTHS:
            series = series.set_axis(times.tz_localize(None).to_period(_BY_MONTHS[months]))
    times = series.index
    places = times.asi8 if is_dated or isinstance(times, pd.PeriodIndex) else times.to_numpy()
    if places.dtype.kind not in "iuf":
        raise ValueError(f"the series' times must be periods, dates or numbers; got {times[0]!r}")
    steps = np.diff(places)
    usual = 1 if isinstance(times, pd.PeriodIndex) else np.sort(steps)[(len(steps) - 1) // 2]
    if (odd := (steps == 0) | ~np.isclose(steps, usual, rtol=1e-6, atol=0)).any():
        at = odd.argmax()
        raise ValueError(
            f"the series is irregular: the step from {times[at]} to {times[at + 1]} is not the "
            "usual one; resample it to even steps"
        )
    if (bad := ~np.isfinite(series)).any():
        raise ValueError(f"the series has no finite value at {bad.idxmax()}; fill the gap")
    return series


def usual_season(times: pd.Index) -> int:
    """Steps in a year, a week or a day, whichever the spacing suggests; otherwise 1."""
    if isinstance(times, pd.PeriodIndex):
        return {"M": 12, "Q": 4, "W": 52, "D": 7, "h": 24}.get(times.freqstr.split("-")[0], 1)
    if not isinstance(times, pd.DatetimeIndex):
        return 1
    step = times[1] - times[0]
    if step < _DAY and not _DAY % step:
        return _DAY // step
    return {_DAY: 7, 7 * _DAY: 52}.get(step, 1)


def following(times: pd.Index, count: int) -> pd.Index:
    step = 1 if isinstance(times, pd.PeriodIndex) else times[-1] - times[-2]
    return pd.Index([times[-1] + step * ahead for ahead in range(1, count + 1)])
