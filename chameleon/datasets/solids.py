"""Families of flat shapes of uniform density, drawn as masks on a raster."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from .blobs import ball
from .curves import curve, wander
from .mixture import Cluster, Mixture
from .random_draws import count, log_uniform, pick, polar, ratios, rotation, turn

SIDE = 128
CELLS = np.indices((SIDE, SIDE)).reshape(2, -1).T + 0.5
# Strokes through the corners and edge midpoints of a square: L, U, S, Z, V, T, H, E and +.
LETTERS = ["206", "2068", "825360", "2806", "238", "2853", "021768", "82141060", "17453"]


def solid(mask: np.ndarray, gap: float, jitter: float | None, density: float = 1.0) -> Cluster:
    """Uniform over the mask: independent points, or a lattice shaken by `jitter` spacings."""
    cells = np.argwhere(mask)
    low, high = cells.min(axis=0), cells.max(axis=0) + 1

    def draw(rng: Generator, n: int) -> np.ndarray:
        if jitter is None:
            return cells[rng.integers(len(cells), size=n)] + rng.random((n, 2))
        spacing = np.sqrt(len(cells) / n)
        while True:
            ticks = [np.arange(a, b, spacing) for a, b in zip(low + 0.01, high, strict=True)]
            nodes = np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 2)
            nodes = nodes[mask[tuple(nodes.astype(int).T)]]
            if len(nodes) >= n:
                return rng.permutation(nodes)[:n] + jitter * spacing * (rng.random((n, 2)) - 0.5)
            spacing *= 0.98

    per_square_gap = 5 if jitter is None else 2.5
    return Cluster(draw, density * len(cells), per_square_gap * len(cells) / gap**2)


def _near_path(points: np.ndarray, path: np.ndarray, radius: float) -> np.ndarray:
    near = np.zeros(len(points), dtype=bool)
    for start, step in zip(path, np.diff(path, axis=0), strict=False):
        x, y = (points - start).T
        along = np.clip((x * step[0] + y * step[1]) / (step @ step), 0, 1)
        near |= (x - along * step[0]) ** 2 + (y - along * step[1]) ** 2 < radius**2
    return near


def random_shape(rng: Generator, centre: np.ndarray, radius: float) -> np.ndarray:
    """The mask of an ellipse, box, polygon, lobed disc, frame, stroke or letter."""
    frame = pick(rng, [np.eye(2), rotation(rng)])
    points, kind = (CELLS - centre) @ frame / radius, rng.integers(8)
    squeezed = points * [1, pick(rng, [1, rng.uniform(1, 2.5)])]
    if kind == 0:
        inside = np.hypot(*squeezed.T) < 1
    elif kind == 1:
        inside = np.maximum(*np.abs(squeezed).T) < 0.85
    elif kind == 2:
        sides = rng.integers(3, 7)
        angles = 2 * np.pi * (np.arange(sides) + rng.uniform(-0.12, 0.12, sides)) / sides
        inside = (polar(1.0, angles) @ squeezed.T).max(axis=0) < np.cos(np.pi / sides) * 1.1
    elif kind == 3:
        lobes = np.sin(rng.integers(3, 6) * np.arctan2(*points.T)) * rng.uniform(0.05, 0.22)
        inside = np.hypot(*points.T) < 0.85 + lobes
    elif kind in (4, 5):
        level = pick(rng, [np.hypot(*points.T), np.maximum(*np.abs(points).T) * 1.15])
        inside = (level < 1) & (level > rng.uniform(0.45, 0.75))
        if kind == 5:
            inside &= points[:, 0] < rng.uniform(0, 0.5)
    elif kind == 6:
        inside = _near_path(points, wander(rng, rng.uniform(2, 3.5))[::18], rng.uniform(0.13, 0.25))
    else:
        path = np.array([divmod(int(corner), 3) for corner in pick(rng, LETTERS)]) - 1.0
        inside = _near_path(points, 0.75 * path, rng.uniform(0.15, 0.23))
    return inside.reshape(SIDE, SIDE)


def _largest_piece(mask: np.ndarray) -> np.ndarray:
    # Opening removes the slivers that would look like stray points or false necks.
    pieces, _ = ndimage.label(ndimage.binary_opening(mask, iterations=3))
    return pieces == 1 + np.argmax(np.bincount(pieces.ravel(), minlength=2)[1:])


def _pack(rng: Generator, jitter: float | None, kept_share: float) -> Mixture:
    """Shapes that give way to earlier ones, so that they interlock, nest and share long gaps."""
    wanted, gap = count(rng, 2, 12), log_uniform(rng, 3.5, 10)
    room = np.full((SIDE, SIDE), np.inf)
    masks: list[np.ndarray] = []
    radius = 62 / wanted**0.35
    while len(masks) < 2:
        for _ in range(3 * wanted):
            size = radius * rng.uniform(0.5, 1)
            spots = rng.uniform(size, SIDE - size, (6, 2))
            shape = random_shape(rng, spots[room[tuple(spots.astype(int).T)].argmax()], size)
            free = shape & (room > gap)
            if free.sum() < kept_share * shape.sum():
                radius = max(0.95 * radius, 18)
                continue
            mask = _largest_piece(free)
            if mask.sum() > max(120, 0.8 * free.sum()):
                masks.append(mask)
                room = np.minimum(room, ndimage.distance_transform_edt(~mask))
            if len(masks) == wanted:
                break
        kept_share *= 0.8
        gap *= 0.9 if len(masks) < 2 else 1
    densities = ratios(rng, len(masks), pick(rng, [1, 5]))
    return [solid(m, gap, jitter, d) for m, d in zip(masks, densities, strict=True)]


def _random_jitter(rng: Generator) -> float | None:
    return pick(rng, [None, None, rng.uniform(0.2, 1)])


def shapes(rng: Generator) -> Mixture:
    return _pack(rng, None, 0.85)


def interlocked_shapes(rng: Generator) -> Mixture:
    return _pack(rng, None, 0.5)


def lattice_shapes(rng: Generator) -> Mixture:
    return _pack(rng, pick(rng, [0.0, rng.uniform(0.1, 1), 1.0]), rng.uniform(0.5, 0.9))


def nested_shapes(rng: Generator) -> Mixture:
    """Thick frames, closed or open, around one core or two."""
    points = (CELLS - SIDE / 2) * [1, rng.uniform(1, 1.5)]
    level = np.linalg.norm(points, pick(rng, [1, 2, 2, 4, np.inf]), axis=1)
    layers, jitter = pick(rng, [2, 2, 3]), _random_jitter(rng)
    pitch = SIDE / 2 / layers
    gap = pitch * rng.uniform(0.25, 0.6)
    masks = [(level > i * pitch + gap) & (level < (i + 1) * pitch) for i in range(1, layers)]
    if rng.random() < 0.4:
        masks[-1] &= (points[:, 0] < 0) | (np.abs(points[:, 1]) > pitch * rng.uniform(0.3, 1))
    core = level < pitch
    halves = [core & (side * points[:, 0] > gap / 2) for side in (-1, 1)]
    masks += halves if rng.random() < 0.3 else [core]
    return [
        solid(mask.reshape(SIDE, SIDE), gap / 1.3, jitter, density)
        for mask, density in zip(masks, ratios(rng, len(masks), 5), strict=True)
    ]


def _chain(rng: Generator, spacing: float) -> tuple[Mixture, list[np.ndarray]]:
    """Discs or diamonds, each `spacing` radii from the last, and the paths from rim to rim."""
    norm, jitter = pick(rng, [1, 2, 2]), _random_jitter(rng)
    mask = (np.linalg.norm(CELLS - SIDE / 2, norm, axis=1) < SIDE / 2).reshape(SIDE, SIDE)
    unit = solid(mask, SIDE / 5, jitter).mapped(lambda points: 2 * points / SIDE - 1)
    radii, frame = ratios(rng, count(rng, 2, 7), 3), turn(pick(rng, [0, rng.uniform(0, 7)]))
    centre, mixture, links = np.zeros(2), [], []
    for i, (radius, density) in enumerate(zip(radii, ratios(rng, len(radii), 2), strict=True)):
        if i:
            angle = pick(rng, [0, np.pi / 2]) if norm == 1 else rng.uniform(0, 1.3)
            heading, previous = turn(angle)[0] @ frame, centre
            centre = previous + heading * spacing * (radii[i - 1] + radius)
            links.append(np.array([previous + heading * radii[i - 1], centre - heading * radius]))
        mixture.append(unit.moved(radius * frame, centre).weighted(density * radius**2))
    return mixture, links


def touching_shapes(rng: Generator) -> Mixture:
    return _chain(rng, rng.uniform(0.96, 1.04))[0]


def bridged_shapes(rng: Generator) -> Mixture:
    """Shapes joined by thin lines of points; each half of a line belongs to the nearer shape."""
    mixture, links = _chain(rng, rng.uniform(1.2, 1.7))
    share, width = log_uniform(rng, 0.005, 0.03), rng.uniform(0.015, 0.06)
    for i, link in enumerate(links):
        for end in (0, 1):
            path = np.array([link[end], link.mean(axis=0)])
            half = curve(path, 1.0, width, fade=1.0, style="even")
            mixture[i + end] = _with_tail(mixture[i + end], half, share)
    return mixture


def _with_tail(body: Cluster, tail: Cluster, share: float) -> Cluster:
    def draw(rng: Generator, n: int) -> np.ndarray:
        in_tail = round(share * n)
        return np.vstack([body.draw(rng, n - in_tail), tail.draw(rng, in_tail)])

    return replace(body, draw=draw)


def one_planar_shape(rng: Generator) -> Mixture:
    mask = _largest_piece(random_shape(rng, np.full(2, SIDE / 2), 50))
    return [solid(mask, 12, _random_jitter(rng))]


def one_shape(rng: Generator) -> Mixture:
    if rng.random() < 0.35:
        return one_planar_shape(rng)
    dim = pick(rng, [2, count(rng, 1, 32)])
    draw = pick(rng, [ball(dim), lambda r, n: r.random((n, dim))])
    return [Cluster(draw).moved(np.diag(ratios(rng, dim, 4)))]
