"""A period's hotspots over its heat map, beside the curves that chose them."""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm, to_rgba
from matplotlib.figure import Figure
from shapely.plotting import patch_from_polygon

from streaming.trajectories.hotspots.finding import Period
from streaming.trajectories.hotspots.geojson import outline, timestamp
from streaming.trajectories.hotspots.grid import corners_of
from streaming.trajectories.hotspots.settings import Settings

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_NUMBERED = 10
_LESSER = {"facecolor": "none", "edgecolor": "C9", "linewidth": 0.4}
_TAG = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 1}


def draw(period: Period, settings: Settings) -> Figure:
    """The map is in kilometres from the projection's centre."""
    figure = Figure(figsize=(12, 7), layout="constrained")
    panels = figure.subplot_mosaic("MC;MD", width_ratios=[2, 1])
    chart, km = panels["M"], period.cell / 1000
    squares = (corners_of(period.cells)[:, None] + _SQUARE) * km
    scale = LogNorm(0.3, period.heat.max())  # from below 1, so that a lone position shows
    heat = PolyCollection(list(squares), array=period.heat, cmap="Greys", norm=scale)
    chart.add_collection(heat)
    figure.colorbar(heat, ax=chart, label="positions in a cell", shrink=0.6)
    for index, hotspot in enumerate(period.hotspots):
        area, colour = outline(hotspot.cells, km), f"C{index % 7}"  # C7 is grey, like the heat
        look = {"facecolor": to_rgba(colour, 0.3), "edgecolor": colour, "linewidth": 1.5}
        chart.add_patch(patch_from_polygon(area, **(look if index < _NUMBERED else _LESSER)))
        if index < _NUMBERED:
            chart.annotate(str(index + 1), area.bounds[2:], bbox=_TAG)
    if leading := [hotspot.cells for hotspot in period.hotspots[:_NUMBERED]]:
        # Frame the numbered hotspots: a few far strays would shrink them to specks.
        corners = corners_of(np.concatenate(leading))
        chart.dataLim.set_points(np.array([corners.min(0) - 2, corners.max(0) + 3]) * km)
    chart.autoscale_view()
    chart.set(aspect="equal", adjustable="datalim", xlabel="km east", ylabel="km north")
    chart.set_title(f"Hotspots from {timestamp(period.start)} ({settings.method})")
    selection = period.selection
    hours = (selection.blocks + 1) * settings.block / 3600
    for key, name in (("C", "confidence"), ("D", "divergence")):
        panels[key].plot(hours, getattr(selection, name), marker=".")
        panels[key].set(xlabel="hours into the period", ylabel=name)
        if selection.stop is not None:
            panels[key].axvline(hours[selection.stop], color="C3")
    panels["C"].axhline(settings.confidence, color="grey", linestyle=":")
    panels["D"].sharex(panels["C"])
    return figure
