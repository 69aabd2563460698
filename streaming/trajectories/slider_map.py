"""A stored run as a web page: a folium map with a slider over the windows."""

import warnings
from bisect import bisect_right
from importlib.resources import files
from pathlib import Path
from typing import Any

import folium
import numpy as np
from folium.template import Template

from chameleon.plot.style import PALETTE
from chameleon.runtime.files import written_whole
from chameleon.runtime.parameters import check_count
from streaming.trajectories.stored import StoredRun

MOST_CIRCLES = 250_000  # in each layer

# Whole numbers in arrays take a fraction of GeoJSON's room. slider_map.js reads this order.
_CIRCLE = "round(lat * 1e5), round(east * 1e5), round(radius_m), cluster_id"
_LAYERS = {
    "micro_clusters": ("weight", _CIRCLE),
    "clusters": ("n_points", f"{_CIRCLE}, n_points, n_vehicles, round(mean_speed_kmh)"),
}


class _Slider(folium.MacroElement):
    # tojson escapes whatever could close the script element.
    _template = Template(
        "{% macro script(this, kwargs) %}{{ this.code }}\n"
        "showWindows({{ this._parent.get_name() }}, {{ this.run|tojson }});{% endmacro %}"
    )

    def __init__(self, run: dict[str, Any]) -> None:
        super().__init__()
        self.code = files(__package__).joinpath("slider_map.js").read_text("utf-8")
        self.run = run


def write_map(run: StoredRun, path: str | Path, most_circles: int = MOST_CIRCLES) -> None:
    """Write every window. A layer over `most_circles` keeps each window's heaviest, and warns."""
    check_count("most_circles", most_circles)
    west, south, east, north = run.extent()
    page = folium.Map(prefer_canvas=True, control_scale=True)
    # Folium's other libraries serve markers and popups that this page does not have.
    page.default_js = [link for link in page.default_js if link[0] == "leaflet"]
    page.default_css = [link for link in page.default_css if link[0] == "leaflet_css"]
    page.fit_bounds([[south, west], [north, east]])
    layers = {table: _layer(run, table, most_circles) for table in _LAYERS}
    page.add_child(_Slider({"captions": run.captions(), "palette": PALETTE, **layers}))
    with written_whole(path) as file:
        file.write(page.get_root().render().encode())


def _layer(run: StoredRun, table: str, most_circles: int) -> dict[str, Any]:
    """Each window's circles, and how many it had before the budget."""
    weight, fields = _LAYERS[table]
    ids = run.windows.window_id.tolist()
    counts = dict(run.rows(table).aggregate("window_id, count(*)").fetchall())
    totals = [counts.get(window_id, 0) for window_id in ids]
    share = _fair_share(totals, most_circles)
    if share < max(totals):
        warnings.warn(
            f"the map shows the heaviest {share:,} of up to {max(totals):,} "
            f"{table.replace('_', '-')} a window; draw a shorter time, or raise --map-circles",
            stacklevel=3,
        )
    heaviest = f"window_id, max_by([{fields}]::BIGINT[], {weight}, {share})"
    circles = dict(run.rows(table).aggregate(heaviest).fetchall())
    return {"totals": totals, "circles": [circles.get(window_id, []) for window_id in ids]}


def _fair_share(totals: list[int], budget: int) -> int:
    """The largest cap on a window that fits the budget; quiet windows leave room to busy ones."""
    caps = range(1, max(totals) + 1)
    return max(1, bisect_right(caps, budget, key=lambda cap: np.minimum(totals, cap).sum()))
