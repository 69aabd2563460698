"""Families with many columns: mixtures, embedded manifolds, and tables of measurements."""

import numpy as np
from numpy.random import Generator

from . import blobs, curves, spatial
from .mixture import Mixture, survey
from .random_draws import count, log_uniform, pick, ratios, rotation


def _apart(rng: Generator, dim: int) -> float:
    # Neighbours say less in many dimensions, so the same overlap needs a wider spacing.
    return log_uniform(rng, 2.7, 8) * max(1, dim / 8) ** 0.2


def spherical_mixture(rng: Generator) -> Mixture:
    dim, n_blobs = count(rng, 4, 128), count(rng, 2, 20)
    widths = ratios(rng, n_blobs, 1 + 3 / np.sqrt(dim))
    return blobs.scatter(rng, n_blobs, dim, _apart(rng, dim), widths=widths)


def correlated_mixture(rng: Generator) -> Mixture:
    dim, aspect = count(rng, 4, 64), log_uniform(rng, 2, 30)
    profile = pick(rng, [None, blobs.random_profile(rng, dim)])
    apart = _apart(rng, dim)
    return blobs.scatter(rng, count(rng, 2, 12), dim, apart, aspect=aspect, profile=profile)


def embedded_manifolds(rng: Generator) -> Mixture:
    """Shapes of two or three dimensions, bent smoothly into many, with a little noise."""
    families = [curves.moons, curves.rings, curves.worms, spatial.linked_rings, spatial.rolls]
    mixture = pick(rng, [*families, blobs.elongated_gaussians])(rng)
    points, dim = survey(mixture), count(rng, 4, 100)
    scale = points.std(axis=0).max()
    flat = rotation(rng, dim)[: points.shape[1]] / scale
    waves, phases = rng.normal(0, 1 / scale, flat.shape), rng.uniform(0, 2 * np.pi, dim)
    bend, blur = rng.uniform(0, 1.5) / np.sqrt(dim), log_uniform(rng, 0.01, 0.1) / np.sqrt(dim)
    return [
        cluster.mapped(lambda x: x @ flat + bend * np.sin(x @ waves + phases)).blurred(blur)
        for cluster in mixture
    ]


def irrelevant_columns(rng: Generator) -> Mixture:
    informative, extra = count(rng, 2, 6), count(rng, 2, 40)
    mixture = blobs.scatter(rng, count(rng, 2, 10), informative, rng.uniform(4, 9), aspect=2)
    spread = np.concatenate([np.zeros(informative), ratios(rng, extra, 3) * rng.uniform(0.4, 1.1)])
    return [c.moved(np.eye(informative, len(spread))).blurred(spread) for c in mixture]


def table(rng: Generator) -> Mixture:
    """Overlapping classes behind correlated, skewed columns in very different units."""
    dim, n_classes = count(rng, 4, 30), count(rng, 2, 8)
    factors = min(dim, count(rng, 2, 6))
    apart, weights = log_uniform(rng, 2.1, 5.5), ratios(rng, n_classes, 10)
    widths = ratios(rng, n_classes, 2.5)
    profile = pick(rng, [None, blobs.random_profile(rng, factors)])
    latent = blobs.scatter(
        rng, n_classes, factors, apart, aspect=3, widths=widths, weights=weights, profile=profile
    )
    # The columns in the largest units span the factors, or distances would not show the classes.
    loadings = np.hstack([rotation(rng, factors), rng.normal(0, 0.6, (factors, dim - factors))])
    units = log_uniform(rng, 1, 1000) ** -rng.random(dim)
    units[:factors] = ratios(rng, factors, 3)
    blur = rng.uniform(0.1, 0.6, dim)
    mixture = [cluster.moved(loadings).blurred(blur) for cluster in latent]
    points = survey(mixture)
    middle = points.mean(axis=0)
    skew = np.where(rng.random(dim) < 0.6, rng.uniform(0.2, 0.8, dim), 0.01) / points.std(axis=0)
    return [c.mapped(lambda x: units * np.expm1(skew * (x - middle)) / skew) for c in mixture]
