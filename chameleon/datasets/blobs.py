"""Families of blobs: Gaussian or not, round or long, even or uneven."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from .mixture import FEWEST_POINTS, Cluster, Mixture, Sampler, survey
from .random_draws import count, directions, log_uniform, pick, polar, ratios, rotation, turn


def normal(dim: int) -> Sampler:
    return lambda rng, n: rng.standard_normal((n, dim))


def ball(dim: int, hole: float = 0.0) -> Sampler:
    """Uniform between the radii `hole` and 1."""
    return lambda rng, n: directions(rng, n, dim) * rng.uniform(hole**dim, 1, (n, 1)) ** (1 / dim)


def random_profile(rng: Generator, dim: int) -> Sampler:
    """A unimodal blob of about unit spread that is heavy-tailed, peaked, skewed or flat."""
    freedom, shape = rng.uniform(3, 8), rng.uniform(1.5, 5)
    profiles: list[Sampler] = [
        lambda r, n: normal(dim)(r, n) * 0.85 / np.sqrt(r.chisquare(freedom, (n, 1)) / freedom),
        lambda r, n: normal(dim)(r, n) * np.sqrt(r.exponential(size=(n, 1))),
        lambda r, n: (r.gamma(shape, size=(n, dim)) - shape) / np.sqrt(shape),
        lambda r, n: 2 * r.lognormal(0, 0.45, (n, dim)) - 2.2,
        lambda r, n: ball(dim)(r, n) * np.sqrt(dim + 2) * 0.85,
    ]
    return pick(rng, profiles)


def random_axes(rng: Generator, dim: int, aspect: float) -> np.ndarray:
    """A matrix that stretches by ratios of up to `aspect`, then rotates."""
    lengths = log_uniform(rng, np.sqrt(aspect), aspect) ** np.linspace(-0.5, 0.5, dim)
    return lengths[:, None] * rotation(rng, dim)


def place(rng: Generator, axes: np.ndarray, weights: np.ndarray, apart: float) -> np.ndarray:
    """Centres at least `apart` standard deviations from each other, along the joining line."""
    n_blobs, dim = axes.shape[:2]
    centres, slack, tries = np.zeros((n_blobs, dim)), pick(rng, [1.1, 1.1, 1.4, 2.2]), 16
    for new in range(1, n_blobs):
        # A small blob beside a large one has to stand further off to keep a peak of its own.
        wanted = apart + 0.6 * np.abs(np.log(weights[:new] / weights[new]))[:, None]
        reach = 1.0
        while True:
            hosts, heading = rng.integers(new, size=tries), directions(rng, tries, dim)
            both = _spread(axes[hosts], heading[:, None])[:, 0] + _spread(axes[new], heading)
            step = wanted[hosts, 0] * both / 2 * reach * rng.uniform(1, slack, tries)
            options = centres[hosts] + heading * step[:, None]
            offsets = options - centres[:new, None]
            spreads = (_spread(axes[:new], offsets) + _spread(axes[new], offsets)) / 2
            clear = ((offsets**2).sum(axis=2) >= wanted * spreads).all(axis=0)
            if clear.any():
                centres[new] = options[clear.argmax()]
                break
            reach *= 1.15
    return centres


def _spread(axes: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors @ np.swapaxes(axes, -1, -2), axis=-1)


def scatter(
    rng: Generator,
    n_blobs: int,
    dim: int,
    apart: float,
    *,
    aspect: float = 1.0,
    widths: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    profile: Sampler | None = None,
) -> Mixture:
    """Randomly placed blobs, by default Gaussian and of similar widths and weights."""
    widths = ratios(rng, n_blobs, 1.8) if widths is None else widths
    weights = ratios(rng, n_blobs, 3) if weights is None else weights
    axes = np.array([width * random_axes(rng, dim, aspect) for width in widths])
    centres = place(rng, axes, weights, apart)
    return [
        Cluster(profile or normal(dim), weight, _needed(apart)).moved(matrix, centre)
        for weight, matrix, centre in zip(weights, axes, centres, strict=True)
    ]


def _needed(apart: float) -> float:
    """A shallow dip between two blobs only shows in a large sample."""
    return float(np.interp(apart, [2.5, 4, 6], [120, 40, FEWEST_POINTS]))


def _few_dimensions(rng: Generator) -> int:
    return pick(rng, [2, 2, 2, 2, 3])


def separated_gaussians(rng: Generator) -> Mixture:
    dim = pick(rng, [1, 2, 2, 2, 2, 2, 2, 3, 3])
    n_blobs = count(rng, 2, 60 if dim > 1 else 6)
    return scatter(rng, n_blobs, dim, rng.uniform(4.5, 8), aspect=pick(rng, [1, 2]))


def overlapping_gaussians(rng: Generator) -> Mixture:
    n_blobs, apart = count(rng, 2, 40), rng.uniform(2.5, 4.5)
    return scatter(rng, n_blobs, _few_dimensions(rng), apart, aspect=pick(rng, [1, 1.5, 2.5]))


def arranged_gaussians(rng: Generator) -> Mixture:
    """Like blobs on a square or hexagonal grid, a ring, or a wave."""
    layout, steps = rng.integers(4), np.arange(count(rng, 4, 24))
    if layout < 2:
        row, column = np.indices([int(rng.integers(2, top)) for top in (8, 9)]).reshape(2, -1)
        centres = np.column_stack([column + layout * (row % 2) / 2, row * 0.75 ** (layout / 2)])
    elif layout == 2:
        centres = polar(0.5 / np.sin(np.pi / len(steps)), 2 * np.pi * steps / len(steps))
    else:
        centres = polar(1.0, rng.uniform(0, 1.4) * np.sin(steps * rng.uniform(0.3, 1))).cumsum(0)
    apart = log_uniform(rng, 3, 8)
    centres = centres + rng.uniform(0, 0.05) * rng.standard_normal(centres.shape)
    return [
        Cluster(normal(2), weight, _needed(apart)).moved(np.eye(2) / apart, centre)
        for weight, centre in zip(ratios(rng, len(centres), 2), centres, strict=True)
    ]


def elongated_gaussians(rng: Generator) -> Mixture:
    n_blobs, apart, aspect = count(rng, 2, 15), rng.uniform(3.5, 7), log_uniform(rng, 3, 15)
    return scatter(rng, n_blobs, _few_dimensions(rng), apart, aspect=aspect)


def parallel_gaussians(rng: Generator) -> Mixture:
    length, apart, shear = log_uniform(rng, 3, 20), rng.uniform(4, 10), rng.uniform(0, 1)
    frame = rotation(rng)
    return [
        Cluster(normal(2), weight, 50 * max(1, length / apart))
        .moved(np.diag([length * rng.uniform(0.7, 1.2), 1]), i * np.array([shear * length, apart]))
        .moved(frame)
        for i, weight in enumerate(ratios(rng, count(rng, 2, 7), 3))
    ]


def crossing_gaussians(rng: Generator) -> Mixture:
    """Thin Gaussians that cross, or meet in a T, a V or a star: only orientation parts them."""
    n_blobs, length = pick(rng, [2, 2, 3, 4]), log_uniform(rng, 7, 30)
    crossing = n_blobs < 4 and rng.random() < 0.3
    joint, angle, mixture = np.zeros(2), rng.uniform(0, np.pi), []
    for weight in ratios(rng, n_blobs, 2):
        angle += np.pi / n_blobs * rng.uniform(0.8, 1.2) if crossing else rng.uniform(1, 1.7)
        frame = turn(angle)
        centre = joint + frame[0] * length * (rng.uniform(0, 1) if crossing else rng.uniform(2, 3))
        mixture.append(Cluster(normal(2), weight, 80).moved(np.diag([length, 1]) @ frame, centre))
        if not crossing and rng.random() < 0.5:
            joint = centre + frame[0] * length * pick(rng, [0, 2])
    return mixture


def uneven_sizes(rng: Generator) -> Mixture:
    n_blobs = count(rng, 2, 10)
    weights = log_uniform(rng, 5, 50) ** rng.permutation([0, 1, *rng.random(n_blobs - 2)])
    widths = weights ** rng.uniform(0, 0.5)
    dim, apart = _few_dimensions(rng), log_uniform(rng, 3, 7)
    return scatter(rng, n_blobs, dim, apart, aspect=1.6, widths=widths, weights=weights)


def uneven_densities(rng: Generator) -> Mixture:
    n_blobs, dim = count(rng, 2, 10), _few_dimensions(rng)
    widths = log_uniform(rng, 5, 100) ** (rng.permutation(np.linspace(0, 1, n_blobs)) / dim)
    return scatter(rng, n_blobs, dim, log_uniform(rng, 3, 7), aspect=1.6, widths=widths)


def irregular_blobs(rng: Generator) -> Mixture:
    n_blobs, dim, apart = count(rng, 2, 20), _few_dimensions(rng), rng.uniform(3.5, 8)
    return scatter(rng, n_blobs, dim, apart, aspect=2.5, profile=random_profile(rng, dim))


def crowded_blobs(rng: Generator) -> Mixture:
    """Blobs of mixed shapes packed so closely that their tails fill the space between the peaks."""
    n_blobs, dim = count(rng, 3, 30), _few_dimensions(rng)
    profile = pick(rng, [normal(dim), *3 * [random_profile(rng, dim)]])
    spots = ball(dim)(rng, 40 * n_blobs)
    centres, room = [], np.full(len(spots), np.inf)
    for _ in range(n_blobs):
        centres.append(spots[np.argmax(np.minimum(room, 2) * rng.uniform(0.8, 1, len(room)))])
        spacing, room = room.max(), np.minimum(room, np.linalg.norm(spots - centres[-1], axis=1))
    apart = rng.uniform(2.8, 4.5)
    return [
        Cluster(profile, weight, _needed(apart)).moved(
            width * spacing / apart * random_axes(rng, dim, pick(rng, [1, 1.5, 2, 5])), centre
        )
        for centre, weight, width in zip(
            centres, ratios(rng, n_blobs, 2), ratios(rng, n_blobs, 2.5), strict=True
        )
    ]


def bent_blobs(rng: Generator) -> Mixture:
    """Long blobs, curved alike by a parabola or a wave, so that no Gaussian fits them."""
    mixture = pick(rng, [parallel_gaussians, parallel_gaussians, elongated_gaussians])(rng)
    points = survey(mixture[:1])
    along, across = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][:2]
    middle, length = (survey(mixture) @ along).mean(), (points @ along).std()
    depth, pace, phase = rng.uniform(0.4, 1.6), rng.uniform(0.5, 1.3), rng.uniform(0, 7)

    def bend(x: np.ndarray) -> np.ndarray:
        return x + np.outer(
            depth * length * np.sin(pace * (x @ along - middle) / length + phase), across
        )

    return [replace(c, needed=2 * c.needed).mapped(bend) for c in mixture]


def dense_in_sparse(rng: Generator) -> Mixture:
    """Dense blobs inside, or on the rim of, a sparse disc: a step in density and no gap."""
    dim, n_dense = _few_dimensions(rng), pick(rng, [1, 1, 2, 3])
    offset = rng.uniform(0 if n_dense == 1 else 0.5, 1.15)
    angles = 2 * np.pi * (np.arange(n_dense) / n_dense + rng.random())
    centres = polar(offset, angles) @ np.eye(2, dim)
    mixture = [Cluster(ball(dim), 1, 60)]
    for centre in centres:
        radius, contrast = rng.uniform(0.12, 0.3), log_uniform(rng, 12, 100)
        weight = np.clip(contrast * radius**dim, 0.3, 5)
        draw, scale = pick(rng, [(ball(dim), radius), (normal(dim), radius / 2.2)])
        mixture.append(Cluster(draw, weight, 40).moved(scale * np.eye(dim), centre))
    return mixture


def one_blob(rng: Generator) -> Mixture:
    dim = pick(rng, [2, count(rng, 1, 64)])
    profile = pick(rng, [normal(dim), random_profile(rng, dim)])
    return [Cluster(profile).moved(random_axes(rng, dim, log_uniform(rng, 1, 8)))]
