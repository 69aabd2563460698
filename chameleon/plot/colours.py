"""Colours groups so that those close together in the picture differ."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from chameleon.plot.style import N_COLOURS, PALETTE
from chameleon.plot.view import View


def numbered(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct clusters, and each row's index among them, or -1 for noise."""
    names = np.unique(labels[labels >= 0])
    return names, np.where(labels >= 0, np.searchsorted(names, labels), -1)


def group_colours(view: View | None, groups: np.ndarray) -> np.ndarray:
    """A palette index for each group, followed by that of noise, so that -1 indexes it."""
    n_groups = groups.max() + 1
    chosen = np.append(np.arange(n_groups) % N_COLOURS, -1)
    if view is None or n_groups <= N_COLOURS:
        return chosen
    rgb = [to_rgb(colour) for colour in PALETTE[:-1]]
    likeness = np.exp(-6 * cdist(rgb, rgb))
    earlier = sparse.tril(_closeness(view.xy, groups), k=-1, format="csr")
    uses = np.zeros(N_COLOURS)
    for group in range(n_groups):
        near = slice(earlier.indptr[group], earlier.indptr[group + 1])
        clash = earlier.data[near] @ likeness[chosen[earlier.indices[near]]]
        # Rarely used colours win among those that clash little, which keeps the picture varied.
        chosen[group] = np.argmin(clash + 0.02 * (uses > uses.min()))
        uses[chosen[group]] += 1
    return chosen


def _closeness(xy: np.ndarray, groups: np.ndarray) -> Any:
    """How close each pair of groups is in the picture, judged from a few rows of each."""
    sizes = np.bincount(groups[groups >= 0])
    each = int(np.clip(10_000 // len(sizes), 1, 30))
    rows = np.argsort(groups, kind="stable")[-sizes.sum() :]
    ranks = (sizes[:, None] * (np.arange(each) + 0.5) / each).astype(int)
    rows = rows[((np.cumsum(sizes) - sizes)[:, None] + ranks).ravel()]
    spots = np.nan_to_num(xy[rows])
    spots /= np.maximum(np.ptp(spots, axis=0), np.finfo(float).tiny)
    k = min(len(rows), 4 * each + 8)
    neighbours = KDTree(spots).query(spots, k=k)[1]
    pairs = (np.repeat(groups[rows], k), groups[rows][neighbours].ravel())
    weights = np.tile(1 / (each * (np.arange(k) + each)), len(rows))
    closeness = sparse.csr_array((weights, pairs), shape=(len(sizes), len(sizes)))
    return closeness + closeness.T
