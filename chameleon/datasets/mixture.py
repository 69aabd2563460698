"""Distributions of labelled points: what a family builds, before any row is drawn."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

FEWEST_POINTS = 15

Sampler = Callable[[Generator, int], np.ndarray]
Transform = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Cluster:
    """A sampler, its relative weight, and how many points it needs to be seen as one thing."""

    draw: Sampler
    weight: float = 1.0
    needed: float = FEWEST_POINTS

    def mapped(self, transform: Transform) -> "Cluster":
        return replace(self, draw=lambda rng, n: transform(self.draw(rng, n)))

    def moved(self, matrix: np.ndarray, offset: np.ndarray | float = 0.0) -> "Cluster":
        return self.mapped(lambda points: points @ matrix + offset)

    def weighted(self, weight: float) -> "Cluster":
        return replace(self, weight=weight)

    def blurred(self, spread: np.ndarray | float) -> "Cluster":
        def draw(rng: Generator, n: int) -> np.ndarray:
            points = self.draw(rng, n)
            return points + spread * rng.standard_normal(points.shape)

        return replace(self, draw=draw)


Mixture = list[Cluster]
Family = Callable[[Generator], Mixture]


def shares(mixture: Mixture) -> np.ndarray:
    weights = np.array([cluster.weight for cluster in mixture], dtype=float)
    return weights / weights.sum()


def rows_needed(mixture: Mixture) -> int:
    """The sample size from which every cluster, and every gap, can be seen."""
    needed = [max(cluster.needed, FEWEST_POINTS) for cluster in mixture]
    return int(np.ceil(np.max(needed / shares(mixture))))


def sample(mixture: Mixture, rng: Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Exactly `n` points and their labels, cluster after cluster."""
    # Every cluster gets a row while rows last, so that the labels have no holes.
    counts = (np.arange(len(mixture)) < n).astype(np.int64)
    bounds = np.round(np.cumsum(shares(mixture)) * (n - counts.sum())).astype(np.int64)
    counts += np.diff(bounds, prepend=0)
    points = [c.draw(rng, count) for c, count in zip(mixture, counts, strict=True) if count]
    return np.vstack(points), np.repeat(np.arange(len(mixture)), counts)


def survey(mixture: Mixture, n: int = 400) -> np.ndarray:
    """A fixed sample for measuring a mixture, so that geometry never depends on the row count."""
    return sample(mixture, np.random.default_rng(0), n)[0]
