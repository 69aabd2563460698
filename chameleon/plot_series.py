"""Pictures of clustered series."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

from chameleon import plot

MOST_PANELS, MOST_LINES, MOST_LEAVES, _NAMED = 24, 200, 150, 10


def series(X: Any, labels: Any) -> Figure:
    """A panel for each of the first 24 clusters, with up to 200 of its series, evenly picked.

    A DataFrame's index names the series, and its columns give the times.
    """
    frame, labels = pd.DataFrame(X), np.asarray(labels)
    times = (
        frame.columns.to_timestamp() if isinstance(frame.columns, pd.PeriodIndex) else frame.columns
    )
    if pd.api.types.is_string_dtype(times):
        times = times.str.replace("$", r"\$")  # tick labels would be read as mathtext
    shown = np.unique(labels)[:MOST_PANELS]
    width = min(len(shown), 3)
    height = -(-len(shown) // width)
    figure, grid = pyplot.subplots(
        height, width, figsize=(4.8 * width, 3.2 * height), sharex=True, sharey=True,
        squeeze=False, layout="constrained",
    )  # fmt: skip
    for ax, label in zip(grid.ravel(), shown, strict=False):
        members = frame[labels == label]
        drawn, few = members.iloc[:: -(-len(members) // MOST_LINES)], len(members) <= _NAMED
        style: dict[str, Any] = (
            {} if few else {"color": "#0072B2", "alpha": max(0.1, 3 / len(drawn) ** 0.8)}
        )
        lines = ax.plot(times, drawn.to_numpy(float).T, linewidth=1, **style)
        ax.set_title(f"{'Noise' if label < 0 else f'Cluster {label}'}: {len(members):,} series")
        if few:
            for text in ax.legend(lines, map(_short, drawn.index), fontsize=7).get_texts():
                text.set_parse_math(False)
    for ax in grid.ravel()[len(shown) :]:
        ax.set_visible(False)
    return figure


def named_dendrogram(model: Any, names: Sequence[Any], ax: Axes | None = None) -> Axes:
    """The tree with each part's series named at its leaf; past 150 series, `plot.dendrogram`."""
    if len(names) > MOST_LEAVES or not len(model.linkage_):
        return plot.dendrogram(model, ax)
    leaves: list[list[str]] = [[] for _ in range(len(model.linkage_) + 1)]
    for name, part, label in zip(names, model.parts_, model.labels_, strict=True):
        leaves[part].append(f"{_short(name)} ({label})")
    ranked = model.linkage_.copy()
    ranked[:, 2] = np.arange(1, len(ranked) + 1)
    ax = ax or pyplot.subplots(figsize=(9, 1.5 + 0.2 * len(leaves)), layout="constrained")[1]
    tree = hierarchy.dendrogram(
        ranked, orientation="left", ax=ax, color_threshold=0, no_labels=True
    )
    labels = [", ".join(leaves[leaf]) for leaf in tree["leaves"]]
    ax.set_yticks(5 + 10 * np.arange(len(labels)), labels, fontsize=7, parse_math=False)
    ax.yaxis.tick_right()
    ax.set_title("Order of merging; clusters in brackets")
    return ax


def _short(name: Any) -> str:
    return text if len(text := str(name)) <= 20 else f"{text[:19]}…"
