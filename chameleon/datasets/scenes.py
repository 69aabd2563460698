"""Families composed of other families."""

import numpy as np
from numpy.random import Generator

from . import blobs, curves, solids
from .mixture import Cluster, Family, Mixture, rows_needed, shares, survey
from .random_draws import count, log_uniform, pick, ratios, rotation


def _planar_blob(rng: Generator) -> Mixture:
    return [Cluster(blobs.normal(2), 1, 40).moved(blobs.random_axes(rng, 2, pick(rng, [1, 4])))]


def _planar_blobs(rng: Generator) -> Mixture:
    return blobs.scatter(rng, count(rng, 2, 5), 2, rng.uniform(4, 7), aspect=2)


def _planar_curve(rng: Generator) -> Mixture:
    return curves.trace(rng, [curves.wander(rng, rng.uniform(6, 18))], 1.0)


def _small_family(rng: Generator, families: list[Family], most_rows: int) -> Mixture:
    while True:
        mixture = pick(rng, families)(rng)
        if rows_needed(mixture) <= most_rows:
            return mixture


def scene(rng: Generator) -> Mixture:
    """Blobs, curves and solids of different scales and densities, close together."""
    families: list[Family] = [_planar_blob, _planar_blobs, _planar_curve, solids.one_planar_shape]
    families = [*families, *families, curves.rings, curves.moons, curves.spirals]
    families += [solids.touching_shapes, solids.nested_shapes]
    n_groups = count(rng, 2, 7)
    mixture: Mixture = []
    taken: list[np.ndarray] = []
    for size, factor in zip(ratios(rng, n_groups, 5), ratios(rng, n_groups, 3), strict=True):
        group = _small_family(rng, families, 800)
        points, weight = survey(group, 150), factor * max(rows_needed(group), 100)
        frame = rotation(rng) * size / np.linalg.norm(points.std(axis=0))
        middle = points.mean(axis=0) @ frame
        body = points @ frame - middle
        offset = curves.free_spot(rng, body, taken, rng.uniform(0.25, 0.6) * max(size, 1))
        taken.append(body + offset)
        mixture += [
            cluster.moved(frame, offset - middle).weighted(weight * share)
            for cluster, share in zip(group, shares(group), strict=True)
        ]
    return mixture


def rounded(rng: Generator) -> Mixture:
    """Coordinates recorded coarsely: tied distances, and equal rows in large samples."""
    families: list[Family] = [_planar_blobs, blobs.overlapping_gaussians, blobs.irregular_blobs]
    mixture = _small_family(rng, [*families, solids.shapes, curves.moons, scene], 2500)
    narrowest = min(np.linalg.norm(survey([cluster], 50).std(axis=0)) for cluster in mixture)
    step = narrowest * log_uniform(rng, 0.04, 0.2)
    return [cluster.mapped(lambda points: np.round(points / step)) for cluster in mixture]
