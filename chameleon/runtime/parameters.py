"""Checks of parameters, whose errors name the parameter."""

from collections.abc import Collection, Container
from numbers import Integral, Real
from typing import Any


def check_count(name: str, value: Any, *others: object) -> None:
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


def name_unlike(name: str, taken: Container[object]) -> str:
    """A name for a column of ours. The user's keep theirs, be they "age" or "size"."""
    return name_unlike(f"cluster_{name}", taken) if name in taken else name
