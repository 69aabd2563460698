"""Seeded clustering problems: the table of families, and drawing rows from them."""

import zlib

import numpy as np
from numpy.random import Generator

from . import blobs, curves, high_dimensional, scenes, solids, spatial
from .mixture import Family, Mixture, rows_needed, sample
from .noise import background, outliers, streaks, tolerated_share
from .random_draws import log_uniform, pick

FEWEST_ROWS, MOST_ROWS = 100, 10_000

FAMILIES: dict[str, Family] = {
    family.__name__: family
    for family in (
        blobs.one_blob,
        solids.one_shape,
        curves.one_curve,
        blobs.separated_gaussians,
        blobs.overlapping_gaussians,
        blobs.arranged_gaussians,
        blobs.elongated_gaussians,
        blobs.parallel_gaussians,
        blobs.crossing_gaussians,
        blobs.uneven_sizes,
        blobs.uneven_densities,
        blobs.irregular_blobs,
        blobs.crowded_blobs,
        blobs.bent_blobs,
        blobs.dense_in_sparse,
        solids.shapes,
        solids.interlocked_shapes,
        solids.lattice_shapes,
        solids.nested_shapes,
        solids.touching_shapes,
        solids.bridged_shapes,
        curves.rings,
        curves.moons,
        curves.spirals,
        curves.stripes,
        curves.worms,
        scenes.scene,
        scenes.rounded,
        spatial.linked_rings,
        spatial.helices,
        spatial.shells,
        spatial.rolls,
        high_dimensional.spherical_mixture,
        high_dimensional.correlated_mixture,
        high_dimensional.embedded_manifolds,
        high_dimensional.irrelevant_columns,
        high_dimensional.table,
    )
}
# The families that vary most, or that real data most resembles, are drawn more often.
_LOTTERY = [*FAMILIES, *2 * ["scene", "table", "overlapping_gaussians"], "shapes"]
_LOTTERY += ["one_shape", "one_shape", "one_curve", "crowded_blobs", "moons", "interlocked_shapes"]
_LOTTERY += ["table", "rings"]


def generate(
    family: str, n_samples: int = 1000, *, noise: float = 0.0, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Draw labelled points from one random member of a family.

    Parameters
    ----------
    family : str
        A name in `FAMILIES`.
    n_samples : int
        The number of rows, background included. It has no effect on the geometry.
    noise : float
        The share of rows that are uniform background, from 0 up to but not including 1.
    seed : int
        Decides the geometry (count, shapes, sizes, gaps, dimension) and the rows.

    Returns
    -------
    X : ndarray of shape (n_samples, n_features)
        Points in random order.
    y : ndarray of shape (n_samples,)
        Clusters from 0; background is -1.

    Examples
    --------
    >>> X, y = generate("spirals", 500, noise=0.1, seed=3)
    >>> X.shape, int((y == -1).sum())
    ((500, 2), 50)
    """
    if family not in FAMILIES:
        raise ValueError(f"unknown family {family!r}; choose from {', '.join(FAMILIES)}")
    if not 0 <= noise < 1:
        raise ValueError(f"noise must be at least 0 and below 1, got {noise}")
    return _draw(*_build(family, seed), n_samples, noise)


def sample_problem(seed: int, n_samples: int | None = None) -> tuple[str, np.ndarray, np.ndarray]:
    """Draw a random family, size and kind of noise.

    About a quarter of the problems have up to 25% of background (half of them with thin streaks in
    it), and a tenth have a few far outliers.

    Parameters
    ----------
    seed : int
        Decides the whole problem.
    n_samples : int, optional
        Changes the size and nothing else. By default it is log-uniform from 100 to 10,000 rows,
        raised where the clusters or their gaps would not be visible.

    Returns
    -------
    family : str
        A name in `FAMILIES`.
    X, y : ndarray
        As from `generate`.
    """
    choices = np.random.default_rng(seed)
    family = pick(choices, _LOTTERY)
    mixture, rng = _build(family, seed)
    kind, noise = choices.random(), choices.uniform(0.01, 0.25)
    noise = min(noise, tolerated_share(mixture)) if kind < 0.25 else 0.0
    # Gaps are harder to see through background, so they need more rows.
    needed = rows_needed(mixture) * choices.uniform(1, 1.3) * (1 + 4 * noise)
    size = int(min(max(log_uniform(choices, FEWEST_ROWS, MOST_ROWS), needed), MOST_ROWS))
    size = size if n_samples is None else n_samples
    strays = outliers(mixture, choices, size // 25) if kind > 0.9 else None
    if kind < 0.25 and choices.random() < 0.5:
        strays = streaks(mixture, choices, round(noise * size * choices.uniform(0.1, 0.4)))
    return family, *_draw(mixture, rng, size, noise, strays)


def _build(family: str, seed: int) -> tuple[Mixture, Generator]:
    rng = np.random.default_rng([seed, zlib.crc32(family.encode())])
    return FAMILIES[family](rng), rng


def _draw(
    mixture: Mixture, rng: Generator, n: int, noise: float, strays: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    if n < 1:
        raise ValueError(f"n_samples must be at least 1, got {n}")
    if noise:
        size = min(round(noise * n), n - 1) - (0 if strays is None else len(strays))
        uniform = background(mixture, noise, rng, size)
        strays = uniform if strays is None else np.vstack([uniform, strays])
    X, y = sample(mixture, rng, n - (0 if strays is None else len(strays)))
    if strays is not None:
        X, y = np.vstack([X, strays]), np.concatenate([y, np.full(len(strays), -1)])
    order = rng.permutation(n)
    return X[order], y[order]
