"""The one look of all figures. Methods differ in marker as well as in colour."""

from collections.abc import Callable
from io import BytesIO
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from chameleon.plot.style import INK, PALETTE

WIDTH = 6.7  # inches: the manuscript's text
OURS, GREY = PALETTE[0], PALETTE[-1]
_MARKERS = "os^Dv<>PX*"
_SETTINGS: dict[Any, Any] = {
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": INK,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=PALETTE[:-1]),
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
}


def rendered(draw: Callable[[Figure], None], kind: str) -> bytes:
    """The same bytes for the same results: no date is written."""
    with matplotlib.rc_context(_SETTINGS):
        draw(figure := Figure(layout="constrained"))
        figure.savefig(
            file := BytesIO(), format=kind, metadata={"CreationDate": None} if kind == "pdf" else {}
        )
    return file.getvalue()


def panels(figure: Figure, height: float, rows: int = 1, columns: int = 1, **options: Any) -> Any:
    figure.set_size_inches(WIDTH, height)
    return figure.subplots(rows, columns, **options)


def lines(ax: Axes, table: pd.DataFrame, **labels: Any) -> None:
    """A line for each column, against the index. The first lies on top."""
    for name, marker in zip(table, cycle(_MARKERS)):
        ax.plot(table[name].dropna(), marker=marker, label=name, zorder=2 + (marker == "o"))
    ax.set(**labels)


def intervals(
    ax: Axes, table: pd.DataFrame, offset: float = 0, kind: int = 0, **style: Any
) -> None:
    """A row of the picture for each row of `mean`, `low` and `high`, from the top down."""
    places = np.arange(len(table))
    spans = (table["mean"] - table["low"], table["high"] - table["mean"])
    style = {"fmt": _MARKERS[kind], "color": PALETTE[kind], "elinewidth": 0.9, **style}
    ax.errorbar(table["mean"], places + offset, xerr=spans, **style)
    ax.set_yticks(places, table.index.get_level_values(-1))
    ax.set_ylim(len(table) - 0.5, -0.5)


def zero_line(ax: Axes) -> None:
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
