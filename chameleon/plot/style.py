"""The look that all plots share."""

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

# From the colour-blind safe schemes of Okabe and Ito, and of Paul Tol. Noise, -1, is the last.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#332288", "#DDCC77", "#882255", "#225522", "#BBBBBB"),
)
N_COLOURS = len(PALETTE) - 1
INK = "#333333"
MOST_VECTOR_MARKS = 5_000


def canvas(ax: Axes | None, title: str) -> Axes:
    if ax is None:
        _, ax = plt.subplots(figsize=(8, 6), layout="constrained")
    ax.set_title(title, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dots(ax: Axes, xy: np.ndarray, colour: str, n_rows: int, scale: float = 1.0) -> None:
    # One line of markers a colour draws many times faster than a scatter of coloured points.
    size = scale * np.clip(220 / np.sqrt(n_rows), 0.8, 6)
    rasterized = n_rows > MOST_VECTOR_MARKS
    ax.plot(*xy.T, "o", color=colour, markersize=size, markeredgewidth=0, rasterized=rasterized)


def write_at(ax: Axes, xy: np.ndarray, text: str) -> None:
    halo = [withStroke(linewidth=3, foreground="white")]
    ax.text(
        xy[0], xy[1], text, ha="center", va="center", weight="bold", path_effects=halo, zorder=4
    )


def id_colours(ids: np.ndarray) -> np.ndarray:
    """Places in `PALETTE` that follow from the ids alone, and so agree between pictures."""
    return np.where(ids < 0, -1, ids % N_COLOURS)


def dots_by_id(ax: Axes, xy: np.ndarray, ids: np.ndarray) -> None:
    colours = id_colours(ids)
    for colour in np.unique(colours):
        dots(ax, xy[colours == colour], PALETTE[colour], len(xy), scale=0.45)
