"""Problems drawn from a real labelled set: some of its classes, rows and columns."""

import numpy as np
from numpy.random import Generator

from chameleon.datasets.random_draws import count, log_uniform, ratios
from chameleon.graph.search import build_index
from chameleon.runtime.arrays import Floats, Ints
from chameleon.search.coordinates import project

FEWEST_ROWS, MOST_ROWS = 120, 12_000
_MOST_EXACT_COLUMNS = 600
_THICKENED, _MOST_THICKENED = 0.08, 30_000


def subset(points: Floats, labels: Ints, rng: Generator) -> tuple[Floats, Ints]:
    """Unlabelled rows, which are -1, are kept or dropped as one more class."""
    n_classes = labels.max() + 1
    chances = np.ones(n_classes + 1)
    if n_classes > 1 and rng.random() < 0.4:
        chances[rng.permutation(n_classes)[rng.integers(2, n_classes + 1) :]] = 0
        chances[-1] = rng.random() < 0.3
    if rng.random() < 0.3:
        chances *= ratios(rng, n_classes + 1, 30)
    chances = chances[labels]
    available = int(np.count_nonzero(chances))
    size = int(min(available, MOST_ROWS) * min(log_uniform(rng, 0.2, 2), 1))
    size = min(max(size, FEWEST_ROWS), available)
    rows = rng.choice(len(labels), size, replace=False, p=chances / chances.sum())
    points, labels, width = points[rows], labels[rows], points.shape[1]
    change = rng.random() if width > 5 else 1
    if change < 0.2:
        points = points[:, rng.permutation(width)[: count(rng, width // 2, width)]]
    elif change < 0.35:
        centred = points - points.mean(axis=0)
        n_axes = count(rng, min(max(width // 10, 4), 64), min(width, 64))
        if width > _MOST_EXACT_COLUMNS:
            points = project(centred, centred, n_axes)
        else:
            points = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -n_axes:]
    elif change < 0.5:
        spreads = points.std(axis=0)
        points = points / np.maximum(spreads, spreads.max() / 30) ** rng.uniform(-0.5, 0.7)
    elif change < 0.6:
        points = points + rng.uniform(0.1, 0.5) * points.std(axis=0) * rng.normal(size=points.shape)
    if rng.random() < _THICKENED:
        points, labels = _thickened(points, labels, rng)
    return points, np.unique(np.r_[-1, labels], return_inverse=True)[1][1:] - 1


def _thickened(points: Floats, labels: Ints, rng: Generator) -> tuple[Floats, Ints]:
    """Many more rows, each between one of these and a few of its neighbours.

    More rows show finer structure, while the classes stay as they were.
    """
    index, size = (
        build_index(points),
        int(min(len(points) * log_uniform(rng, 3, 20), _MOST_THICKENED)),
    )
    if index.n_vertices < FEWEST_ROWS // 2:
        return points, labels
    nearest = np.unique(index.vertex_of_row, return_index=True)[1][index.neighbors(12).indices]
    rows = rng.integers(len(points), size=size)
    drawn, reach = points[rows], rng.uniform(0.15, 0.7)
    for _ in range(3):
        others = nearest[index.vertex_of_row[rows], rng.integers(12, size=size)]
        drawn += reach * rng.normal(0.2, 0.6, (size, 1)) * (points[others] - points[rows])
    return drawn, labels[rows]
