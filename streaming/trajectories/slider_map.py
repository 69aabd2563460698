"""A stored run as a web page: a map with a slider over the windows."""

import warnings
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chameleon.plot.style import counted
from chameleon.runtime.arrays import Floats
from chameleon.runtime.parameters import check_count
from streaming.trajectories.maps.layers import Layer, dots, faint_fixes, paths
from streaming.trajectories.maps.page import Step, write_page
from streaming.trajectories.maps.tiles import Tiles
from streaming.trajectories.projection import METRES_A_DEGREE
from streaming.trajectories.stored import StoredRun

MOST_CIRCLES = 250_000  # in each layer
_MOST_CORNERS = 500_000  # of all the rings, which grow coarser to stay near it


class _Circles(NamedTuple):
    rows: Floats  # east, lat, cluster_id, and the layer's other fields
    tally: str


def write_map(
    run: StoredRun,
    path: str | Path,
    most_circles: int = MOST_CIRCLES,
    *,
    tiles: Tiles | None = None,
) -> None:
    """Write a map of every window, with a time slider.

    Parameters
    ----------
    most_circles : int
        A layer with more than this keeps each window's heaviest, and warns.
    tiles : Tiles, optional
        A background, which the page fetches when it is opened. By default there is none.
    """
    check_count("most_circles", most_circles)
    micro = _heaviest(run, "micro_clusters", ["weight"], most_circles)
    fields = ["n_points", "n_vehicles", "mean_speed_kmh", "radius_m"]
    macro = _heaviest(run, "clusters", fields, most_circles)
    n_rings = sum(len(circles.rows) for circles in macro)
    sides = int(np.clip(_MOST_CORNERS // max(n_rings, 1), 12, 48))
    steps = [
        Step(
            f"{caption}, {large.tally}, {small.tally}",
            [_micro_layer(small.rows), *_cluster_layers(large.rows, sides)],
        )
        for caption, small, large in zip(run.captions(), micro, macro, strict=True)
    ]
    extent = run.extent()
    fixes = run.sampled_fixes().select("east, lat").df().to_numpy()
    under = [] if tiles else [faint_fixes(fixes, extent)]
    write_page(path, "Clusters by window", extent, steps, under, tiles)


def _heaviest(run: StoredRun, table: str, fields: list[str], most_circles: int) -> list[_Circles]:
    """Each window's circles within the budget. The first of `fields` is their weight."""
    name, ids = table.replace("_", "-"), run.windows.window_id.tolist()
    counts = dict(run.rows(table).aggregate("window_id, count(*)").fetchall())
    totals = [counts.get(window_id, 0) for window_id in ids]
    share = _fair_share(totals, most_circles)
    if share < max(totals):
        warnings.warn(
            f"the map shows the heaviest {share:,} of up to {max(totals):,} "
            f"{name} a window; draw a shorter time, or raise --map-circles",
            stacklevel=3,
        )
    row = ["east", "lat", "cluster_id", *fields]
    heaviest = f"window_id, max_by([{', '.join(row)}]::DOUBLE[], {fields[0]}, {share})"
    kept = dict(run.rows(table).aggregate(heaviest).fetchall())
    return [
        _Circles(
            np.array(kept.get(window_id, []), float).reshape(-1, len(row)),
            f"{name}: heaviest {share} of {total}" if share < total else f"{name}: {total}",
        )
        for window_id, total in zip(ids, totals, strict=True)
    ]


def _micro_layer(rows: Floats) -> Layer:
    return dots(rows[:, :2], rows[:, 2].astype(int), size=5, name="micro-clusters")


def _cluster_layers(rows: Floats, sides: int) -> list[Layer]:
    """A ring of each cluster's radius, and a dot at its centre that answers the pointer."""
    centres, ids = rows[:, :2], rows[:, 2].astype(int)
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    north = rows[:, 6:] / METRES_A_DEGREE
    east = north / np.cos(np.radians(rows[:, 1:2])).clip(0.01)
    rings = centres[:, None] + np.dstack([east * np.cos(angles), north * np.sin(angles)])
    hover = [
        f"Cluster {cluster:.0f}: {fixes:,.0f} {'fix' if fixes == 1 else 'fixes'}, "
        f"{counted(int(vehicles), 'vehicle')}, "
        + ("speed unknown" if np.isnan(speed) else f"{speed:.0f} km/h")
        for cluster, fixes, vehicles, speed in rows[:, 2:6].tolist()
    ]
    return [
        *paths(list(rings), ids, width=1.5, fill=0.08, name="clusters"),
        dots(centres, ids, size=11, hover=hover, name="clusters"),
    ]


def _fair_share(totals: list[int], budget: int) -> int:
    """The largest cap on a window that fits the budget; quiet windows leave room to busy ones."""
    caps = range(1, max(totals) + 1)
    return max(1, bisect_right(caps, budget, key=lambda cap: np.minimum(totals, cap).sum()))
