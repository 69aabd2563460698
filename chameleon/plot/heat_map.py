"""Draws how clusters differ, column by column."""

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes

from chameleon.answers.contrasts import contrasts, shown
from chameleon.answers.description import columns_of
from chameleon.plot.style import INK, canvas
from chameleon.runtime.arrays import MatrixLike

_MOST_CLUSTERS, _MOST_COLUMNS, _DARKEST = 20, 20, 2.5


def draw_profiles(X: MatrixLike, labels: np.ndarray, ax: Axes | None) -> Axes:
    values, names, *_ = columns_of(X, len(labels))
    if not names or labels.max() < 0:
        raise ValueError("profiles need a cluster, and a column of numbers")
    clusters, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    found = contrasts(values, groups)
    listed = np.sort(np.argsort(-sizes * (clusters >= 0), kind="stable")[:_MOST_CLUSTERS])
    listed = listed[clusters[listed] >= 0]
    # Every cluster's most telling column comes before any cluster's second.
    strengths = np.abs(found.deviations[listed])
    ranks = (-strengths).argsort(axis=1).argsort(axis=1).min(axis=0)
    columns = np.sort(np.lexsort((-strengths.max(axis=0), ranks))[:_MOST_COLUMNS])
    means, deviations = (each[listed][:, columns].T for each in (found.means, found.deviations))

    size = 4 + 0.75 * len(listed), 1.8 + 0.4 * len(columns)
    ax = canvas(ax or plt.subplots(figsize=size, layout="constrained")[1], "Means by cluster")
    image = ax.imshow(deviations, "RdBu_r", vmin=-_DARKEST, vmax=_DARKEST, aspect="auto")
    for (row, column), mean in np.ndenumerate(means):
        ink = "white" if abs(deviations[row, column]) > 0.6 * _DARKEST else INK
        text = "" if np.isnan(mean) else shown(mean)
        ax.text(column, row, text, color=ink, ha="center", va="center", fontsize=8)
    ax.set_xticks(range(len(listed)), [f"{clusters[at]}\n({sizes[at]:,})" for at in listed])
    ax.set_yticks(range(len(columns)), [str(names[at])[:40] for at in columns], parse_math=False)
    ax.set_xlabel("cluster (rows)")
    ax.figure.colorbar(image, ax=ax, label="standard deviations\nfrom the other rows")
    return ax
