"""Families of thin curves in the plane: rings, arcs, spirals, stripes and worms."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from .blobs import ball, normal
from .mixture import Cluster, Mixture
from .random_draws import count, log_uniform, pick, polar, ratios, rotation

STEPS = np.linspace(0, 1, 200)


def curve(path: np.ndarray, gap: float, width: float, *, fade: float, style: str) -> Cluster:
    """Points along a polyline that runs `gap` from its neighbours.

    `width` is the standard deviation across it as a share of the gap, and `fade` the density at
    its start over that at its end. `style` is "normal", "band" (sharp edges) or "even" (regular).
    """
    lengths = np.linalg.norm(np.diff(path, axis=0), axis=1)
    density = fade ** np.linspace(0.5, -0.5, len(lengths))
    mass = np.concatenate([[0], np.cumsum(lengths * density)])
    dim = path.shape[1]

    def draw(rng: Generator, n: int) -> np.ndarray:
        along = (np.arange(n) + rng.uniform(0.3, 0.7, n)) / n if style == "even" else rng.random(n)
        centres = np.column_stack([np.interp(along * mass[-1], mass, axis) for axis in path.T])
        across = normal(dim)(rng, n) if style == "normal" else 2 * ball(dim)(rng, n)
        return centres + gap * width * across

    # Holes along the curve must stay shorter than the free space beside it.
    per_gap = (2 if style == "even" else 7) / max(1 - 4 * width, 0.3)
    return Cluster(draw, lengths.sum(), per_gap * mass[-1] / density.min() / gap)


def trace(rng: Generator, paths: list[np.ndarray], gap: float, fade: float = 1.0) -> Mixture:
    """Curves in one random style, weighted alike or by length."""
    style, by_length = pick(rng, ["normal", "normal", "band", "even"]), pick(rng, [0, 0.5, 1, 1])
    width = pick(rng, [log_uniform(rng, 0.005, 0.1), rng.uniform(0.08, 0.25)])
    curves = [curve(p, gap, width * rng.uniform(0.75, 1.1), fade=fade, style=style) for p in paths]
    factors = ratios(rng, len(paths), 6)
    return [c.weighted(c.weight**by_length * f) for c, f in zip(curves, factors, strict=True)]


def wander(rng: Generator, length: float, dim: int = 2) -> np.ndarray:
    """A smooth, zigzag or straight path around the origin that never doubles back."""
    kind = rng.random()
    if kind < 0.6:
        heading = rng.uniform(0.3, 1.7) * np.sin(STEPS * rng.uniform(2, 12) + rng.uniform(0, 7))
    elif kind < 0.85:
        heading = rng.uniform(0.5, 1.1) * (-1) ** np.floor(STEPS * rng.integers(2, 7) * 0.999)
    else:
        heading = STEPS * pick(rng, [0, rng.uniform(2, 5)])
    path = polar(length / len(STEPS), heading).cumsum(axis=0)
    return (path - path.mean(axis=0)) @ rotation(rng, dim)[:2]


def with_core(rng: Generator, mixture: Mixture, dim: int, radius: float) -> Mixture:
    """Add a blob of that radius at the origin."""
    draw, scale = pick(rng, [(ball(dim), radius), (normal(dim), radius / np.sqrt(dim + 3))])
    weight = mixture[0].weight * log_uniform(rng, 0.3, 1.5)
    return [*mixture, Cluster(draw, weight).moved(scale * np.eye(dim))]


def rings(rng: Generator) -> Mixture:
    n_rings = count(rng, 1, 5)
    radii = np.cumsum(rng.uniform(1, 1.5, n_rings)) + rng.uniform(0.2, 0.8)
    sweep = 2 * np.pi * pick(rng, [1, 1, 1, rng.uniform(0.5, 0.95)])
    mixture = trace(rng, [polar(radius, sweep * STEPS) for radius in radii], 1.0)
    if n_rings == 1 or rng.random() < 0.4:
        mixture = with_core(rng, mixture, 2, (radii[0] - 0.7) * rng.uniform(0.4, 0.9))
    frame = np.diag([1, pick(rng, [1, rng.uniform(1, 1.7)])]) @ rotation(rng)
    return [cluster.moved(frame) for cluster in mixture]


def moons(rng: Generator) -> Mixture:
    """A chain of interlocking arcs or parabolas, or a nested stack of them."""
    x, n_arcs = 2 * STEPS - 1, pick(rng, [2, 2, 2, 3, 4, 5])
    arc = pick(rng, [polar(1.0, np.pi * STEPS), np.column_stack([x, 1 - x**2])])
    arc = arc * [1, rng.uniform(0.8, 1.6)]
    if rng.random() < 0.65:
        shift, depth = rng.uniform(1, 1.2) if n_arcs == 2 else 1.35, rng.uniform(0, 0.55)
        paths = [arc * [1, (-1) ** i] + [i * shift, depth * (i % 2)] for i in range(n_arcs)]
    else:
        shift = rng.uniform(0.5, 1)
        paths = [arc * [1 + 0.3 * i, 1] + [0, i * shift] for i in range(n_arcs)]
    frame = rotation(rng)
    return trace(rng, [path @ frame for path in paths], narrowest_gap(paths))


def narrowest_gap(paths: list[np.ndarray]) -> float:
    return min(cdist(a[::3], b[::3]).min() for i, a in enumerate(paths) for b in paths[:i])


def spirals(rng: Generator) -> Mixture:
    n_arms = pick(rng, [2, 2, 2, 3, 3, 4, 5])
    angle = 2 * np.pi * STEPS * rng.uniform(1.6, 5) / n_arms
    radius = n_arms * (angle / (2 * np.pi) + rng.uniform(0.22, 0.5))
    start = rng.uniform(0, 2 * np.pi)
    paths = [polar(radius, start + angle + 2 * np.pi * arm / n_arms) for arm in range(n_arms)]
    return trace(rng, paths, narrowest_gap(paths), fade=log_uniform(rng, 1, 6))


def stripes(rng: Generator) -> Mixture:
    length, frame = log_uniform(rng, 3, 18), rotation(rng)
    wave = pick(rng, [0, rng.uniform(0.2, 1)]) * np.sin(STEPS * length * rng.uniform(0.4, 1.3))
    base = np.column_stack([length * STEPS, wave])
    heights = np.cumsum(rng.uniform(1, 1.4, count(rng, 2, 8)))
    paths = [(base[: rng.integers(130, 201)] + np.array([0, y])) @ frame for y in heights]
    return trace(rng, paths, narrowest_gap(paths), fade=log_uniform(rng, 1, 3))


def worms(rng: Generator) -> Mixture:
    dim = pick(rng, [2, 2, 2, 3])
    paths: list[np.ndarray] = []
    for _ in range(count(rng, 2, 14)):
        path = wander(rng, log_uniform(rng, 4, 20), dim)
        paths.append(path + free_spot(rng, path[::4], [p[::4] for p in paths], 1.0))
    return trace(rng, paths, 1.0, fade=log_uniform(rng, 1, 3))


def free_spot(rng: Generator, body: np.ndarray, taken: list[np.ndarray], gap: float) -> np.ndarray:
    """An offset near the origin that keeps the points of `body` a `gap` from those `taken`."""
    if not taken:
        return np.zeros(body.shape[1])
    others, reach = np.vstack(taken), gap
    while True:
        offset = rng.normal(0, reach, len(others.T))
        if cdist(body + offset, others).min() >= gap:
            break
        reach *= 1.15
    # Slide inwards until blocked: close neighbours make the harder problems.
    for _ in range(20):
        if cdist(body + 0.92 * offset, others).min() < gap:
            break
        offset *= 0.92
    return offset


def one_curve(rng: Generator) -> Mixture:
    length, dim = log_uniform(rng, 5, 30), pick(rng, [2, 2, count(rng, 3, 20)])
    loop = polar(length / 6, 2 * np.pi * STEPS) @ rotation(rng, dim)[:2]
    path = loop if rng.random() < 0.25 else wander(rng, length, dim)
    return trace(rng, [path], 1.0, fade=log_uniform(rng, 1, 3))
