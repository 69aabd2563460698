"""Draws nested levels as columns of blocks."""

from collections.abc import Sequence

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from chameleon.graph.labellings import label_of_groups
from chameleon.plot.style import INK, PALETTE, canvas, counted, id_colours
from chameleon.runtime.arrays import Floats, Ints

_INCHES_PER_CLUSTER, _HEIGHTS = 0.13, (4, 14)
_FONT_SIZES = 5, 9  # in points
_TINT, _SECOND_TINT = 0.25, 0.5  # shares of white
_DARK = 0.55  # the brightness under which text is white


def draw_levels(levels: Sequence[Ints], own: int, ax: Axes | None) -> Axes:
    """`levels` label the rows, coarse to fine, and the one at `own` sets the colours."""
    table = np.array(levels)[:, levels[0] >= 0]
    counts, n_rows = table.max(axis=1) + 1, table.shape[1]
    size = 3 + 1.3 * len(levels), np.clip(1.5 + _INCHES_PER_CLUSTER * counts[-1], *_HEIGHTS)
    title = f"{counted(len(levels), 'level')} of {counted(n_rows, 'row')}"
    ax = canvas(ax or plt.subplots(figsize=size, layout="constrained")[1], title)
    points_per_row = 72 * ax.bbox.height / ax.figure.dpi / n_rows
    for level, labels in enumerate(table):
        lineages = np.array([label_of_groups(labels, each) for each in table[: level + 1]])
        order = np.lexsort(lineages[::-1])
        sizes, colours = np.bincount(labels)[order], _colours(lineages[:, order], own)
        starts, heights = sizes.cumsum() - sizes, sizes * points_per_row
        rims = np.minimum(1.2, heights / 6)
        ax.bar(level, sizes, 0.97, starts, color=colours, edgecolor="white", linewidth=rims)
        for at in np.flatnonzero(heights >= _FONT_SIZES[0]):
            ax.text(
                level,
                starts[at] + sizes[at] / 2,
                f"{order[at]} ({sizes[at]:,})",
                color="white" if colours[at] @ (0.3, 0.59, 0.11) < _DARK else INK,
                fontsize=np.clip(heights[at] - 1, *_FONT_SIZES),
                ha="center",
                va="center_baseline",
            )
    names = [f"level {level}\n{counted(count, 'cluster')}" for level, count in enumerate(counts)]
    ax.set_xticks(range(len(levels)), names)
    ax.get_xticklabels()[own].set_fontweight("bold")
    ax.set(xlim=(-0.5, len(levels) - 0.5), ylim=(n_rows, 0), ylabel="rows")
    return ax


def _colours(lineages: Ints, own: int) -> Floats:
    """Grey before the own level. After it, tints of the ancestor's colour, in turns."""
    level, count = len(lineages) - 1, lineages.shape[1]
    ancestors = lineages[own] if level >= own else np.full(count, -1)
    colours = to_rgba_array(PALETTE)[id_colours(ancestors), :3]
    tints = np.resize([_TINT, _SECOND_TINT], (count, 1)) * (level != own)
    return colours + tints * (1 - colours)
