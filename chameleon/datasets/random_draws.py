"""Random numbers, directions and rotations that the families share."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.random import Generator

T = TypeVar("T")


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def count(rng: Generator, low: int, high: int) -> int:
    """A whole number from `low` to `high`, small ones more often."""
    return int(log_uniform(rng, low, high + 1))


def ratios(rng: Generator, n: int, widest: float) -> np.ndarray:
    """`n` factors, no two further apart than a ratio that is itself drawn up to `widest`."""
    return log_uniform(rng, 1, widest) ** rng.uniform(-0.5, 0.5, n)


def directions(rng: Generator, n: int, dim: int) -> np.ndarray:
    vectors = rng.standard_normal((n, dim))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def rotation(rng: Generator, dim: int = 2) -> np.ndarray:
    q, r = np.linalg.qr(rng.standard_normal((dim, dim)))
    return q * np.sign(np.diag(r))


def polar(radius: np.ndarray | float, angle: np.ndarray) -> np.ndarray:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def turn(angle: float) -> np.ndarray:
    return polar(1.0, np.array([angle, angle + np.pi / 2]))
