"""Pictures of clustered series."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.cluster import hierarchy

from chameleon import plot
from chameleon.answers import Answers
from chameleon.model import Model
from chameleon.plot.view import fit_of
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.frames import as_pandas
from chameleon.series.forms import padded

MOST_CHANNELS = 4
MOST_PANELS, MOST_LINES, MOST_LEAVES, _NAMED = 24, 200, 150, 10


def series(X: Any, labels: ArrayLike | Model) -> Figure:
    """Draw a panel for each of the first 24 clusters, with its typical series in black.

    Parameters
    ----------
    X : array, list or DataFrame
        As for `metric="series"`. A DataFrame's index names the series, and its columns give the
        times. Up to 200 of each cluster are drawn, and of several channels the first four.
    labels : array-like, or a fitted model
        A model knows the typical series. Otherwise it is the one nearest to the cluster's median.
    """
    X = as_pandas(X)
    values = np.atleast_3d(padded(X))[..., :MOST_CHANNELS]
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(values[..., 0])
    typicality = Answers(fit_of(labels)).typicality() if isinstance(labels, Model) else None
    labels = np.asarray(getattr(labels, "labels_", labels))
    times = (
        frame.columns.to_timestamp() if isinstance(frame.columns, pd.PeriodIndex) else frame.columns
    )
    shown, channels = np.unique(labels)[:MOST_PANELS], values.shape[2]
    width = channels if channels > 1 else min(len(shown), 3)
    height = -(-len(shown) * channels // width)
    figure, grid = pyplot.subplots(
        height, width, figsize=(4.8 * width, 3.2 * height), sharex=True,
        sharey="col" if channels > 1 else True, squeeze=False, layout="constrained",
    )  # fmt: skip
    for ax, (label, channel) in zip(grid.ravel(), product(shown, range(channels)), strict=False):
        members = np.flatnonzero(labels == label)
        drawn = members[:: -(-len(members) // MOST_LINES)]
        best = (
            _nearest_median(values, drawn)
            if typicality is None
            else members[typicality[members].argmax()]
        )
        title = f"{'Noise' if label < 0 else f'Cluster {label}'}: {len(members):,} series"
        ax.set_title(f"{title}, channel {channel + 1}" if channels > 1 else title)
        _draw_members(
            ax, times, values[drawn, :, channel], frame.index[drawn], len(members) <= _NAMED
        )
        if label >= 0 and len(members) > _NAMED:
            ax.plot(_steps(times), values[best, :, channel], color="black", linewidth=1.8)
            _legend(ax, ax.lines[-1:], [f"typical: {_short(frame.index[best])}"])
    for ax in grid.ravel()[len(shown) * channels :]:
        ax.set_visible(False)
    return figure


def _draw_members(ax: Axes, times: pd.Index, rows: Floats, names: pd.Index, few: bool) -> None:
    style: dict[str, Any] = (
        {} if few else {"color": "#0072B2", "alpha": max(0.1, 3 / len(rows) ** 0.8)}
    )
    lines = ax.plot(_steps(times), rows.T, linewidth=1, **style)
    if pd.api.types.is_string_dtype(times):
        ticks = range(0, len(times), 1 + len(times) // 6)
        ax.set_xticks(ticks, times[ticks], parse_math=False)
    if few:
        _legend(ax, lines, [*map(_short, names)])


def _steps(times: pd.Index) -> Any:
    return range(len(times)) if pd.api.types.is_string_dtype(times) else times


def _legend(ax: Axes, lines: Any, names: list[str]) -> None:
    for text in ax.legend(lines, names, fontsize=7).get_texts():
        text.set_parse_math(False)


def _nearest_median(values: Floats, rows: Ints) -> int:
    known = np.ma.masked_invalid(values[rows])
    return int(rows[abs(known - np.ma.median(known, axis=0)).mean(axis=(1, 2)).argmin()])


def named_dendrogram(model: Model, names: Sequence[object], ax: Axes | None = None) -> Axes:
    """The tree with a named leaf for each series; past 150 series, `plot.dendrogram`.

    Parameters
    ----------
    names : sequence
        A name for each fitted series.
    """
    names = as_pandas(names)
    if not 1 < len(names) <= MOST_LEAVES:
        return plot.dendrogram(model, ax)
    ranked = model.dendrogram()
    leaves = [f"{_short(name)} ({label})" for name, label in zip(names, model.labels_, strict=True)]
    ranked[:, 2] = np.arange(1, len(ranked) + 1)
    ax = ax or pyplot.subplots(figsize=(9, 1.5 + 0.2 * len(leaves)), layout="constrained")[1]
    tree = hierarchy.dendrogram(
        ranked, orientation="left", ax=ax, color_threshold=0, no_labels=True
    )
    labels = [leaves[leaf] for leaf in tree["leaves"]]
    ax.set_yticks(5 + 10 * np.arange(len(labels)), labels, fontsize=7, parse_math=False)
    ax.yaxis.tick_right()
    ax.set_title("Order of merging; clusters in brackets")
    return ax


def _short(name: object) -> str:
    return text if len(text := str(name)) <= 20 else f"{text[:19]}…"
