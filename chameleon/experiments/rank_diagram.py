"""The critical-difference diagram of Demšar (2006)."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from chameleon.experiments import statistics
from chameleon.plot.style import INK, PALETTE


def draw_ranks(ax: Axes, scores: pd.DataFrame, title: str, marked: str) -> None:
    """Each method hangs from its mean rank, and bars join those that cannot be told apart."""
    ranks = statistics.mean_ranks(scores)
    difference = statistics.critical_difference(scores.shape[1], len(scores))
    first, last = np.floor(ranks.min()), np.ceil(ranks.max())
    first, last = (first, last) if first < last else (first - 1, last + 1)  # all are tied
    groups = statistics.tied_groups(ranks, difference)
    for depth, ends in enumerate(groups, 1):
        ax.plot(ends, [0.45 * depth] * 2, color=INK, linewidth=2.2, solid_capstyle="round")
    for place, (name, rank) in enumerate(ranks.items()):
        is_left = place < len(ranks) / 2
        level = 0.45 * len(groups) + 0.9 + min(place, len(ranks) - 1 - place)
        edge, colour = first if is_left else last, PALETTE[0] if name == marked else INK
        ax.plot([rank, rank, edge], [0, level, level], color=colour, linewidth=0.7)
        label = f" {name} ({rank:.2f}) "
        side = "right" if is_left else "left"
        ax.text(edge, level, label, ha=side, va="center", color=colour, parse_math=False)
    ax.set(
        xlim=(first, last), ylim=(ax.get_ylim()[1], 0), yticks=[], xticks=np.arange(first, last + 1)
    )
    ax.xaxis.tick_top()
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.spines["top"].set_visible(True)
    ax.set_title(f"{title}: critical difference {difference:.2f}", pad=6, parse_math=False)
