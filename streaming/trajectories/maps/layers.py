"""The marks that maps are made of. Places are rows of longitude and latitude."""

import html
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from chameleon.plot.style import N_COLOURS, PALETTE, id_colours
from chameleon.runtime.arrays import Floats, Ints

Extent = tuple[float, float, float, float]  # west, south, east, north

_MOST_BACKDROP = 6_000  # each is an element of the page, redrawn as the slider moves
_LONGEST_VALUE = 100
_GAP = np.full((1, 2), np.nan)
_BY_NUMBER = {
    "colorscale": [[at / N_COLOURS, colour] for at, colour in enumerate(PALETTE)],
    "cmin": 0,
    "cmax": N_COLOURS,
}


class Layer(NamedTuple):
    """Marks in one plotly style. Many shapes share a layer, as each layer slows the page."""

    places: Floats
    style: dict[str, Any]
    colours: Ints | None = None
    hover: list[str] | None = None


def as_text(value: object) -> str:
    """Plotly reads tags in its labels; escaped, they show as they were written."""
    return html.escape(str(value), quote=False)


def described(properties: Mapping[str, Any]) -> str:
    """A line for each property that has a value."""

    def shown(value: object) -> str:
        if isinstance(value, float):
            value = f"{value:.6g}" if abs(value) < 1e6 else f"{value:.0f}"
        text = str(value)
        return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"

    known = ((name, value) for name, value in properties.items() if value is not None)
    return "<br>".join(as_text(f"{name}: {shown(value)}") for name, value in known)


def dots(
    places: Floats, ids: Ints, size: float, hover: list[str] | None = None, name: str = ""
) -> Layer:
    """Dots of `size` pixels, coloured by id."""
    style = {
        "mode": "markers",
        "marker": {"size": size, **_BY_NUMBER},
        "hoverinfo": "skip" if hover is None else "text",
        **_in_legend(name, listed=bool(name)),
    }
    return Layer(places, style, id_colours(ids) % len(PALETTE), hover)


def paths(
    shapes: Sequence[Floats], ids: Ints, width: float, fill: float = 0, name: str = ""
) -> list[Layer]:
    """Lines coloured by id, a layer to each colour. `fill` is the opacity of their insides."""
    colours, layers = id_colours(ids) % len(PALETTE), []
    for at, colour in enumerate(PALETTE):
        rows = np.flatnonzero(colours == at).tolist()
        pieces = [piece for row in rows for piece in (shapes[row], _GAP)]
        style = {
            "mode": "lines",
            "line": {"color": colour, "width": width},
            "hoverinfo": "skip",
            **_in_legend(name, listed=False),
        }
        if fill:
            red, green, blue = bytes.fromhex(colour[1:])
            style |= {"fill": "toself", "fillcolor": f"rgba({red},{green},{blue},{fill})"}
        # Never empty: the legend skips empty layers, which would then show in later steps.
        layers.append(Layer(np.concatenate(pieces or [_GAP]), style))
    return layers


def faint_fixes(places: Floats, extent: Extent) -> Layer:
    """Grey dots that show the roads or the coast: one to each cell of the finest grid that fits."""
    west, south, east, north = extent
    places = places[np.isfinite(places).all(axis=1)]
    places = places[:: len(places) // 500_000 + 1]
    cell = max(east - west, north - south) / 2_000
    while len(places) > _MOST_BACKDROP:
        column, row = np.floor(places / cell).T
        places = places[np.unique(column + 1j * row, return_index=True)[1]]
        cell *= 1.2
    style = {"mode": "markers", "marker": {"size": 3, "color": "#D4D4D4"}, "hoverinfo": "skip"}
    return Layer(places, style | _in_legend("fixes", listed=True))


def _in_legend(name: str, listed: bool) -> dict[str, Any]:
    """Layers of one name are hidden and shown together."""
    return {"name": name, "legendgroup": name, "showlegend": listed}
