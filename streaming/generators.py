"""Seeded, labelled streams whose clusters drift, appear, vanish, merge and split.

A scene is a few groups of clusters. Each group stays inside a disc of radius 1, and the discs
never meet, so only the clusters that are meant to merge ever touch. Positions in the plane of
the motion are complex numbers, which makes a rotation one product.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from chameleon.datasets import blobs, curves, solids
from chameleon.datasets.mixture import Cluster, Family, Mixture, rows_needed, sample
from chameleon.datasets.random_draws import pick, ratios, rotation
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.parameters import check_count
from streaming.summaries.inputs import check_number

__all__ = ["SCENARIOS", "generate_stream", "stream_batches"]

Batch = tuple[Floats, Ints]

_BLOCK = 8192  # rows drawn together, from a seed of their own, whatever the batch size
_POOL = 16384  # points that stand for a group's shape; rows are shaken copies of them
_SHAKE = 0.01
_STEP = 1e-4  # distance a row, of each kind of motion, at speed 1
_TWIN_RADIUS = 0.35
_LIFE = 0.6  # the share of each period for which a mortal group is there
_THICKNESS = 0.03  # standard deviation of a shape outside the plane


class _Scenario(NamedTuple):
    groups: tuple[str, ...]  # the first never dies
    spare: str = "blob"  # up to two more groups are of this kind
    travels: bool = False  # the scene moves along a straight line
    revolves: bool = False  # the scene turns about its middle
    wander: float = 0.0  # radius of the circle that each group follows, spinning as it goes


_SCENARIOS = {
    "blobs": _Scenario(4 * ("blob",), revolves=True, wander=0.3),
    "translation": _Scenario(("blob", "blob", "shape"), travels=True),
    "rotation": _Scenario(("blob", "blob", "shape"), revolves=True),
    "shapes": _Scenario(("shape", "shape"), revolves=True, wander=0.15),
    "births_deaths": _Scenario(("blob", "blob", "mortal", "mortal"), "mortal", wander=0.3),
    "merges_splits": _Scenario(("blob", "twins", "twins"), wander=0.3),
    "mixed": _Scenario(("blob", "shape", "mortal", "twins"), revolves=True, wander=0.15),
}
SCENARIOS = tuple(_SCENARIOS)


def generate_stream(
    scenario: str,
    n_samples: int,
    *,
    speed: float = 1.0,
    noise: float = 0.0,
    seed: int = 0,
    n_features: int = 2,
    period: int = 10_000,
) -> Batch:
    """The first `n_samples` rows of a stream, and their true labels; -1 is noise.

    Parameters
    ----------
    scenario : str
        One of `SCENARIOS`.
    speed : float
        Of the drift. At 1, each kind of motion covers about 0.1 in 1,000 rows; a group of
        clusters has radius 1. At 0 nothing drifts.
    noise : float
        The share of rows that are uniform over a box around the clusters.
    seed : int
        Draws the geometry as well as the rows.
    n_features : int
        At least 2. The motion keeps to a plane, which is tilted at random.
    period : int
        Rows from one birth, or one merge, to the next of the same group, whatever the speed.

    Returns
    -------
    X : ndarray of shape (n_samples, n_features)
    y : ndarray of shape (n_samples,)

    Examples
    --------
    >>> X, y = generate_stream("shapes", 5000, noise=0.1)
    >>> X.shape, int(y.min())
    ((5000, 2), -1)
    """
    check_count("n_samples", n_samples)
    scene = _Scene(scenario, speed, noise, seed, n_features, period)
    return next(_batches(scene, n_samples, n_samples))


def stream_batches(
    scenario: str,
    n_samples: int | None = None,
    batch_size: int = 10_000,
    *,
    speed: float = 1.0,
    noise: float = 0.0,
    seed: int = 0,
    n_features: int = 2,
    period: int = 10_000,
) -> Iterator[Batch]:
    """The rows of `generate_stream`, in batches.

    Parameters
    ----------
    scenario : str
        One of `SCENARIOS`.
    n_samples : int, optional
        The rows in all; by default the stream has no end.
    speed, noise : float
        As for `generate_stream`.
    seed, n_features, period : int
        As for `generate_stream`.
    """
    check_count("n_samples", n_samples, None)
    check_count("batch_size", batch_size)
    return _batches(_Scene(scenario, speed, noise, seed, n_features, period), n_samples, batch_size)


def _batches(scene: "_Scene", n_samples: int | None, batch_size: int) -> Iterator[Batch]:
    blocks = map(scene.block, itertools.count())
    (points, labels), done = next(blocks), 0
    while size := batch_size if n_samples is None else min(batch_size, n_samples - done):
        X, y, filled = np.empty((size, scene.n_features)), np.empty(size, np.int64), 0
        while filled < size:
            if not len(labels):
                points, labels = next(blocks)
            taken = min(size - filled, len(labels))
            X[filled : filled + taken], y[filled : filled + taken] = points[:taken], labels[:taken]
            points, labels, filled = points[taken:], labels[taken:], filled + taken
        done += size
        yield X, y


class _Scene:
    """The geometry of one stream, from which any block of rows can be drawn."""

    def __init__(
        self, scenario: str, speed: float, noise: float, seed: int, n_features: int, period: int
    ) -> None:
        if scenario not in SCENARIOS:
            raise ValueError(f"scenario must be one of {SCENARIOS}; got {scenario!r}")
        if speed != 0:
            check_number("speed", speed, 0, (0,))
        if not 0 <= noise <= 1:
            raise ValueError(f"noise must be a share from 0 to 1; got {noise!r}")
        check_count("period", period)
        check_count("n_features", n_features)
        if n_features < 2:
            raise ValueError(f"n_features must be at least 2; got {n_features}")
        self.noise, self.seed, self.n_features, self.period = noise, seed, n_features, period
        plan, rng = _SCENARIOS[scenario], np.random.default_rng([seed, SCENARIOS.index(scenario)])
        kinds = np.array([*plan.groups, *[plan.spare] * rng.integers(3)])
        self.mortal, self.twins, n_groups = kinds == "mortal", kinds == "twins", len(kinds)

        pools, labels = zip(*(_pool(rng, kind) for kind in kinds), strict=True)
        counts = np.array([group_labels.max() + 1 for group_labels in labels])
        self.first_labels, self.n_labels = np.cumsum(counts) - counts, counts.sum()
        self.pools, self.pool_labels = np.concatenate(pools), np.concatenate(labels)
        weights = counts * ratios(rng, n_groups, 3) * np.where(kinds == "shape", 1.5, 1)
        self.lots, self.lasting_lots = _lots(weights), _lots(weights * ~self.mortal)
        # Evenly spread phases keep the events of different groups apart.
        self.phases = (np.arange(n_groups) + rng.uniform(0, 0.5, n_groups)) / n_groups

        self.homes, self.wander = _homes(rng, n_groups, 2.15 + 2 * plan.wander), plan.wander
        self.reach = np.abs(self.homes).max() + plan.wander + 1.25
        step = speed * _STEP
        self.velocity = plan.travels * step * np.exp(2j * np.pi * rng.random())
        self.turn_rate = plan.revolves * pick(rng, [-step, step]) / np.abs(self.homes).mean()
        rates = step * rng.choice([-1, 1], (2, n_groups)) * rng.uniform(0.5, 1, (2, n_groups))
        self.spin_rates = rates[0] * bool(plan.wander)
        self.wander_rates = rates[1] / (plan.wander or 1)

        self.heights = rng.uniform(-1, 1, (n_groups, n_features - 2))
        self.thickness = np.where(kinds == "shape", _THICKNESS, 3 * _THICKNESS)
        self.tilt = rotation(rng, n_features)

    def block(self, number: int) -> Batch:
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(number,)))
        time = number * _BLOCK + np.arange(_BLOCK, dtype=float)
        groups, offsets, labels = self._members(rng, time)
        plane = offsets * _turned(self.spin_rates[groups] * time) + self.homes[groups]
        plane += self.wander * _turned(self.wander_rates[groups] * time + groups)
        plane *= _turned(self.turn_rate * time)
        rest = rng.standard_normal((_BLOCK, self.n_features - 2)) * self.thickness[groups, None]
        rest += self.heights[groups]

        strays = np.flatnonzero(rng.random(_BLOCK) < self.noise)
        plane[strays], labels[strays] = _square(rng, len(strays), self.reach), -1
        rest[strays] = rng.uniform(-1.5, 1.5, (len(strays), self.n_features - 2))
        plane += self.velocity * time
        points = np.column_stack([plane.real, plane.imag, rest])
        return points @ self.tilt if self.n_features > 2 else points, labels

    def _members(self, rng: Generator, time: Floats) -> tuple[Ints, Floats, Ints]:
        """Each row's group, its place within the group, and its label."""
        lots, periods = rng.integers(len(self.lots), size=_BLOCK), time / self.period
        groups = self.lots[lots]
        dead = self.mortal[groups] & (_fraction(periods + self.phases[groups]) >= _LIFE)
        groups[dead] = self.lasting_lots[rng.integers(len(self.lots), size=dead.sum())]
        drawn = groups * _POOL + rng.integers(_POOL, size=_BLOCK)
        offsets, within = self.pools[drawn] + _square(rng, _BLOCK, _SHAKE), self.pool_labels[drawn]

        age, twin = periods + self.phases[groups], np.flatnonzero(self.twins[groups])
        # Twins start each period as one, part, rest, and come back together.
        parted = np.clip(2.5 - 6 * np.abs(_fraction(age[twin]) - 0.5), 0, 1) * (1 - _TWIN_RADIUS)
        offsets[twin] += parted * (2 * within[twin] - 1)
        within[twin] *= parted > _TWIN_RADIUS + _SHAKE
        # What is born, or splits off, takes a label that has never been used.
        renewed = self.mortal[groups] | (self.twins[groups] & (within > 0))
        labels = self.first_labels[groups] + within + renewed * age.astype(np.int64) * self.n_labels
        return groups, offsets, labels


def _pool(rng: Generator, kind: str) -> tuple[Floats, Ints]:
    """Labelled points of one group, within the unit disc."""
    if kind == "twins":
        disc, sides = sample(2 * [Cluster(blobs.ball(2))], rng, _POOL)
        return _TWIN_RADIUS * _complex(disc), sides
    points, labels = sample(_shapes(rng) if kind == "shape" else _blob(rng), rng, _POOL + 100)
    plane = _complex(points - points.mean(axis=0))
    kept = np.argsort(np.abs(plane), kind="stable")[:_POOL]  # far tails would reach other groups
    size = 1.0 if kind == "shape" else rng.uniform(0.6, 1)
    return plane[kept] * size / np.abs(plane[kept]).max(), labels[kept]


def _blob(rng: Generator) -> Mixture:
    return [Cluster(blobs.normal(2)).moved(blobs.random_axes(rng, 2, pick(rng, [1, 2.5])))]


def _shapes(rng: Generator) -> Mixture:
    """The plainest of a few draws, since a stream shows only so many rows before it moves on."""
    families: list[Family] = [curves.rings, curves.moons, curves.spirals, solids.nested_shapes]
    family = pick(rng, families)
    return min((family(rng) for _ in range(6)), key=rows_needed)


def _homes(rng: Generator, n_groups: int, apart: float) -> Floats:
    spots: list[Floats] = []
    for _ in range(n_groups):
        spots.append(curves.free_spot(rng, np.zeros((1, 2)), spots, apart)[None])
    homes = _complex(np.vstack(spots))
    return homes - homes.mean()


def _lots(weights: Floats) -> Ints:
    """A table in which each index appears in proportion to its weight."""
    return np.searchsorted(np.cumsum(weights) / weights.sum(), (np.arange(1024) + 0.5) / 1024)


def _complex(points: Floats) -> Floats:
    return np.ascontiguousarray(points).view(complex)[:, 0]


def _square(rng: Generator, n: int, half_side: float) -> Floats:
    return _complex(rng.uniform(-half_side, half_side, (n, 2)))


def _fraction(values: Floats) -> Floats:
    return values - np.floor(values)


def _turned(angles: Floats) -> Floats:
    # Sines are many times faster in single precision, which is enough within one turn.
    reduced = (2 * np.pi * _fraction(angles / (2 * np.pi))).astype(np.float32)
    turns = np.empty(len(angles), complex)
    turns.real, turns.imag = np.cos(reduced), np.sin(reduced)
    return turns
