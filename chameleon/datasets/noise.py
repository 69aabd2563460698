"""Points that belong to no cluster: a uniform background, streaks, or far outliers."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.special import gammaln

from .mixture import Mixture, shares, survey
from .random_draws import count, directions

# How many times denser than the background the typical point of the sparsest cluster must lie.
CONTRAST = 5.0


def _box(mixture: Mixture) -> tuple[np.ndarray, np.ndarray]:
    """The centre and the side lengths of a box with a margin around the clusters."""
    low, high = np.quantile(survey(mixture), [0.002, 0.998], axis=0)
    return (low + high) / 2, 1.15 * np.maximum(high - low, 1e-9)


def _log_density(points: np.ndarray, rank: int = 5) -> float:
    """The typical density of a sample, from the distance to each point's `rank`-th neighbour."""
    n, dim = points.shape
    radius = np.median(np.sort(cdist(points, points), axis=1)[:, rank])
    log_ball = dim / 2 * np.log(np.pi * max(radius, 1e-9) ** 2) - gammaln(dim / 2 + 1)
    return float(np.log(rank / n) - log_ball)


def _log_odds_tolerated(mixture: Mixture) -> float:
    densities = np.log(shares(mixture)) + [_log_density(survey([c], 100)) for c in mixture]
    return float(densities.min() + np.log(_box(mixture)[1]).sum() - np.log(CONTRAST))


def tolerated_share(mixture: Mixture) -> float:
    """The most background that the clusters' own box can hold with every cluster standing out."""
    return float(np.exp(-np.logaddexp(0, -_log_odds_tolerated(mixture))))


def background(mixture: Mixture, share: float, rng: Generator, n: int) -> np.ndarray:
    """Uniform points, spread over a wider box if they would otherwise drown a cluster."""
    centre, sides = _box(mixture)
    excess = max(0.0, np.log(share / (1 - share)) - _log_odds_tolerated(mixture))
    return centre + sides * np.exp(excess / len(sides)) * (rng.random((n, len(sides))) - 0.5)


def streaks(mixture: Mixture, rng: Generator, n: int) -> np.ndarray:
    """Thin, wavy lines of points right across the clusters."""
    centre, sides = _box(mixture)
    n_lines, dim = count(rng, 1, 10), len(sides)
    lines, along = rng.integers(n_lines, size=n), rng.uniform(-0.5, 0.5, (n, 1))
    heading, sway = directions(rng, 2, dim)
    offsets = rng.uniform(-0.35, 0.35, (n_lines, dim))
    offsets -= np.outer(offsets @ heading, heading)
    wave = rng.uniform(0, 0.3 / n_lines) * np.sin(along * rng.uniform(0, 20)) * sway
    jitter = rng.uniform(0.001, 0.006) * rng.standard_normal((n, dim))
    return centre + sides * (offsets[lines] + along * heading + wave + jitter)


def outliers(mixture: Mixture, rng: Generator, most: int) -> np.ndarray:
    """At most `most` points well outside the clusters, alone or in tiny groups."""
    centre, sides = _box(mixture)
    n_groups, extent = count(rng, 1, 8), np.linalg.norm(sides)
    distances = extent * rng.uniform(0.55, 1.6, (n_groups, 1))
    spots = centre + directions(rng, n_groups, len(sides)) * distances
    points = np.repeat(spots, rng.integers(1, count(rng, 1, 5) + 1, n_groups), axis=0)[:most]
    return points + 0.01 * sides * rng.standard_normal(points.shape)
