"""A stored run as pictures: a plot of each window, the scores over time, and a film."""

import math
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FuncFormatter
from PIL import Image

from chameleon.cli.command import save_picture
from chameleon.plot.style import INK, canvas, dots_by_id
from chameleon.runtime.files import written_whole
from chameleon.runtime.parameters import check_count
from streaming.plot import scores
from streaming.trajectories.stored import StoredRun

MOST_FRAMES = 200  # a GIF's frames are all held in memory
_MOST_NAMED = 20
_FRAME_MILLISECONDS = 250
_HALO = withStroke(linewidth=2, foreground="white")  # an id lies among its cluster's densest dots


def write_plots(run: StoredRun, folder: str | Path) -> None:
    """Write scores.png, and window_00000.png onwards: micro-clusters beside assigned fixes.

    Parameters
    ----------
    folder : str or Path
        Where to write; it is made if need be.
    """
    Path(folder).mkdir(exist_ok=True)
    figure = Figure(figsize=(10, 4), layout="constrained")
    ax = scores(run.windows.rename(columns={"start_time": "time"}), ax=figure.add_subplot())
    ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    save_picture(figure, str(Path(folder, "scores.png")))
    images = _images(run, ["micro_clusters", "assignments"], step=1)
    for window_id, image in zip(run.windows.window_id, images, strict=True):
        with written_whole(Path(folder, f"window_{window_id:05d}.png")) as file:
            image.save(file, "PNG")


def write_animation(run: StoredRun, path: str | Path, most_frames: int = MOST_FRAMES) -> None:
    """Write a GIF of the fixes, coloured by cluster.

    Parameters
    ----------
    most_frames : int
        With more windows than this, it takes evenly spaced ones, and warns.
    """
    check_count("most_frames", most_frames)
    step = math.ceil(len(run.windows) / most_frames)
    if step > 1:
        warnings.warn(
            f"the animation shows one window in {step}, to stay within {most_frames} frames; "
            "draw a shorter time to see them all",
            stacklevel=2,
        )
    images = _images(run, ["assignments"], step)
    first, *rest = (image.quantize(method=Image.Quantize.FASTOCTREE) for image in images)
    with written_whole(path) as file:
        first.save(
            file, "GIF", save_all=True, append_images=rest, duration=_FRAME_MILLISECONDS, loop=0
        )


def _images(run: StoredRun, tables: list[str], step: int) -> Iterator[Image.Image]:
    """Every `step`-th window, with a panel for each table, all over the same ground."""
    west, south, east, north = run.extent()
    figure = Figure(figsize=(6.5 * len(tables), 6))
    surface, axes = FigureCanvasAgg(figure), figure.subplots(1, len(tables), squeeze=False)[0]
    for ax, table in zip(axes, tables, strict=True):
        canvas(ax, "Fixes by cluster" if table == "assignments" else "Micro-clusters")
        ax.set(xlim=(west, east), ylim=(south, north), xlabel="longitude", ylabel="latitude")
        ax.set_aspect(1 / math.cos(math.radians((south + north) / 2)))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{(x + 180) % 360 - 180:g}"))
    for window_id, caption in list(zip(run.windows.window_id, run.captions(), strict=True))[::step]:
        figure.suptitle(caption)
        named = run.rows("clusters", window_id).order("n_points DESC").limit(_MOST_NAMED).df()
        for ax, table in zip(axes, tables, strict=True):
            for mark in (*ax.lines, *ax.texts):
                mark.remove()
            rows = run.rows(table, window_id).select("east, lat, cluster_id").df()
            dots_by_id(ax, rows[["east", "lat"]].to_numpy(), rows.cluster_id.to_numpy())
            for row in named.itertuples():
                tag = ax.annotate(
                    str(row.cluster_id), (row.east, row.lat), (3, 3), textcoords="offset points"
                )
                tag.set(color=INK, size=8, path_effects=[_HALO])
        surface.draw()
        yield Image.fromarray(np.asarray(surface.buffer_rgba())).convert("RGB")
