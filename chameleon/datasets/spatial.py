"""Families of rings, helices and surfaces in three dimensions."""

import numpy as np
from numpy.random import Generator

from .blobs import ball
from .curves import STEPS, narrowest_gap, trace, with_core
from .mixture import Cluster, Mixture
from .random_draws import count, log_uniform, pick, polar, ratios


def linked_rings(rng: Generator) -> Mixture:
    n_rings, circle = count(rng, 2, 6), polar(1.0, 2 * np.pi * STEPS)
    shift = np.array([rng.uniform(0.8, 1.3) if n_rings == 2 else rng.uniform(1.3, 1.45), 0, 0])
    paths = [circle @ np.eye(3)[[0, 1 + i % 2]] + i * shift for i in range(n_rings)]
    return trace(rng, paths, narrowest_gap(paths))


def helices(rng: Generator) -> Mixture:
    strands = count(rng, 2, 4)
    angle, rise = 2 * np.pi * STEPS * rng.uniform(1, 3), strands * rng.uniform(0.15, 0.4)
    radius = 1 + STEPS * pick(rng, [0, rng.uniform(0, 1.5)])
    paths = [
        np.column_stack([polar(radius, angle + 2 * np.pi * i / strands), rise * angle])
        for i in range(strands)
    ]
    return trace(rng, paths, narrowest_gap(paths))


def shells(rng: Generator) -> Mixture:
    n_shells, thickness = count(rng, 1, 3), rng.uniform(0.02, 0.4)
    radii, by_area = np.cumsum(rng.uniform(1, 1.3, n_shells)) + 0.4, rng.uniform(0.5, 2)
    mixture = [
        Cluster(ball(3, 1 - thickness / r), r**by_area, 50 * (r / (1 - thickness)) ** 2).moved(
            r * np.eye(3)
        )
        for r in radii
    ]
    if n_shells == 1 or rng.random() < 0.5:
        return with_core(rng, mixture, 3, rng.uniform(0.15, 0.5))
    return mixture


def rolls(rng: Generator) -> Mixture:
    """Sheets rolled into each other, or waving above each other."""
    n_sheets, depth = count(rng, 2, 3), rng.uniform(2, 6)
    if rng.random() < 0.6:
        angle = 2 * np.pi * STEPS * rng.uniform(1.4, 3) / n_sheets
        radius = n_sheets * (angle / (2 * np.pi) + 0.35)
        paths = [polar(radius, angle + 2 * np.pi * i / n_sheets) for i in range(n_sheets)]
    else:
        x, height = STEPS * log_uniform(rng, 3, 9), rng.uniform(0, 0.9)
        paths = [np.column_stack([x, height * np.sin(x) + 1.2 * i]) for i in range(n_sheets)]
    sections = trace(rng, paths, narrowest_gap(paths))
    return [
        _extruded(section, depth * factor)
        for section, factor in zip(sections, ratios(rng, n_sheets, 1.5), strict=True)
    ]


def _extruded(section: Cluster, depth: float) -> Cluster:
    def draw(rng: Generator, n: int) -> np.ndarray:
        return np.column_stack([section.draw(rng, n), depth * rng.random(n)])

    return Cluster(draw, section.weight, section.needed * depth)
