"""Checks of the estimator's parameters and sample weights."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from chameleon.arrays import Floats

_LIGHTEST_SHARE = 1e-30  # of the heaviest weight; kernels multiply weights, and must not underflow


def check_count(name: str, value: Any, *others: Any) -> None:
    """Accept a positive integer, or one of `others`."""
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1:
        return
    if not (isinstance(value, str | None) and value in others):
        choices = "".join(f" or {other!r}" for other in others)
        raise ValueError(f"{name} must be a positive integer{choices}; got {value!r}")


def check_range(name: str, value: Any, low: float, high: float) -> None:
    """Accept a number from `low` to `high`."""
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise ValueError(f"{name} must be a number from {low} to {high}; got {value!r}")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Accept one of the names in `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")


def checked_weights(sample_weight: Any, n_rows: int) -> Floats:
    """The weights as float64, relative to the heaviest."""
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {n_rows} rows")
    if len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        raise ValueError(
            f"sample_weight must be finite and not negative; row {bad[0]} has {weights[bad[0]]}"
        )
    if not weights.any():
        raise ValueError("sample_weight is zero in every row")
    # A power of two scales exactly, so whole weights still add up as repeated rows would.
    scaled = np.ldexp(weights, -np.frexp(weights.max())[1])
    return np.where(weights > 0, np.maximum(scaled, _LIGHTEST_SHARE), 0.0)
