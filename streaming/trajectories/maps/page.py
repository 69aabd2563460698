"""Layers of marks as one plotly page, with the library inside it."""

import base64
import html
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import plotly.io

from chameleon.plot.style import INK
from chameleon.runtime.files import written_whole
from streaming.trajectories.maps.layers import Extent, Layer, as_text
from streaming.trajectories.maps.tiles import Tiles

_FRAME_MILLISECONDS = 400
_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,"></head>
<body style="margin:0">{plot}</body></html>
"""
# Nothing in the toolbar leads off the page, or uploads it.
_CONFIG = {
    "scrollZoom": True,
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d"],
}


class Step(NamedTuple):
    """A stop of the slider. All steps of a page have the same layers, though some be empty."""

    caption: str
    layers: list[Layer]


def write_page(
    path: str | Path,
    title: str,
    extent: Extent,
    steps: Sequence[Step],
    under: Sequence[Layer],
    tiles: Tiles | None,
) -> None:
    """Draw the steps over the layers `under`. Several steps get a slider."""
    if len(steps) == 1 and steps[0].caption:
        title = f"{title}, {steps[0].caption}"
    layout = {
        "title": {"text": as_text(title)},
        "font": {"color": INK},
        "margin": {"l": 70, "r": 20, "t": 60, "b": 50},
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        "showlegend": True,
        "dragmode": "pan",
        "hovermode": "closest",
        "hoverdistance": 40,
        "hoverlabel": {"align": "left"},
        **(_tiled(extent, tiles) if tiles else _graticule(extent)),
    }
    first = [_trace(layer, tiles) for layer in (*under, *steps[0].layers)]
    figure: dict[str, Any] = {"data": first, "layout": layout}
    if len(steps) > 1:
        layout |= _slider([step.caption for step in steps])
        changing = list(range(len(under), len(first)))
        figure["frames"] = [
            {"name": str(at), "traces": changing, "data": [_data(x, tiles) for x in step.layers]}
            for at, step in enumerate(steps)
        ]
    plot = plotly.io.to_html(
        figure,
        _CONFIG,
        auto_play=False,
        full_html=False,
        validate=False,
        div_id="map",
        default_height="100vh",
    )
    with written_whole(path) as file:
        file.write(_PAGE.format(title=html.escape(title), plot=plot).encode(errors="replace"))


def _trace(layer: Layer, tiles: Tiles | None) -> dict[str, Any]:
    # Plain scatter is SVG, and so draws where WebGL is missing. Only tiles need the other kind.
    kind = {"type": "scattermap" if tiles else "scatter"}
    data = _data(layer, tiles)
    marker = layer.style.get("marker", {}) | data.get("marker", {})
    return kind | layer.style | data | {"marker": marker}


def _data(layer: Layer, tiles: Tiles | None) -> dict[str, Any]:
    """The part of a trace that differs from step to step."""
    east, north = ("lon", "lat") if tiles else ("x", "y")
    data = {east: _packed(layer.places[:, 0], "f4"), north: _packed(layer.places[:, 1], "f4")}
    if layer.colours is not None:
        data["marker"] = {"color": _packed(layer.colours, "i1")}
    if layer.hover is not None:
        data["hovertext"] = layer.hover
    return data


def _packed(values: np.ndarray, dtype: str) -> Any:
    """Plotly's typed array, which takes half the room of digits. Degrees keep to within 2 m."""
    raw = values.astype(f"<{dtype}").tobytes()
    return {"dtype": dtype, "bdata": base64.b64encode(raw).decode()} if raw else []


def _graticule(extent: Extent) -> dict[str, Any]:
    """Axes in degrees, on which a metre east is as long as a metre north at mid-height."""
    west, south, east, north = extent
    axis = {"ticksuffix": "°", "gridcolor": "#EEEEEE", "zeroline": False, "exponentformat": "none"}
    stretch = 1 / max(math.cos(math.radians((south + north) / 2)), 0.01)
    true_shape = {"scaleanchor": "x", "scaleratio": stretch}
    return {
        "xaxis": axis | {"range": [west, east]},
        "yaxis": axis | {"range": [south, north]} | true_shape,
    }


def _tiled(extent: Extent, tiles: Tiles) -> dict[str, Any]:
    west, south, east, north = extent
    middle = (south + north) / 2
    span = max(east - west, (north - south) / max(math.cos(math.radians(middle)), 0.01))
    source = {"type": "raster", "tiles": [tiles.url], "tileSize": 256}
    style = {
        "version": 8,
        "sources": {"tiles": source},
        "layers": [{"id": "tiles", "type": "raster", "source": "tiles"}],
    }
    centre = {"lon": (west + east) / 2, "lat": middle}
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "showarrow": False}
    return {
        "map": {"style": style, "center": centre, "zoom": math.log2(360 / span)},
        "annotations": [corner | {"text": as_text(tiles.attribution), "bgcolor": "white"}],
    }


def _slider(captions: list[str]) -> dict[str, Any]:
    def go(frames: list[Any] | None, milliseconds: int = 0) -> dict[str, Any]:
        pace = {"frame": {"duration": milliseconds}, "transition": {"duration": 0}}
        how = pace | {"mode": "immediate", "fromcurrent": True}
        return {"method": "animate", "args": [frames, how]}

    slider = {
        "steps": [go([str(at)]) | {"label": as_text(text)} for at, text in enumerate(captions)],
        "currentvalue": {"font": {"color": INK, "size": 13}},
        "font": {"color": "rgba(0,0,0,0)", "size": 1},  # captions are too long to label ticks
        "transition": {"duration": 0},
        "ticklen": 0,
        "minorticklen": 0,
        "pad": {"t": 30, "l": 130},
    }
    buttons = [go(None, _FRAME_MILLISECONDS) | {"label": "Play"}, go([None]) | {"label": "Pause"}]
    place = {"x": 0, "y": 0, "xanchor": "left", "yanchor": "top", "pad": {"t": 45}}
    player = {"type": "buttons", "direction": "right", "showactive": False, "buttons": buttons}
    return {"sliders": [slider], "updatemenus": [player | place]}
