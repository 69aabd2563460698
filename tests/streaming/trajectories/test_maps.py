"""Maps of GeoJSON features."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pytest
import shapely

from streaming.cli import main
from streaming.trajectories.maps import Tiles, write_feature_map

URL = "http://localhost/{z}/{x}/{y}.png"


def feature(shape, **properties):
    return {"geometry": shapely.geometry.mapping(shape), "properties": properties}


@pytest.fixture
def draw(tmp_path, read_map):
    def drawn(*features, title="Map", **options):
        write_feature_map({"features": features}, tmp_path / "map.html", title=title, **options)
        return read_map(tmp_path / "map.html")

    return drawn


def strokes(trace):
    places = np.column_stack([trace["x"], trace["y"]])
    pieces = np.split(places, np.flatnonzero(np.isnan(places[:, 0])) + 1)[:-1]
    return [piece[:-1] for piece in pieces]


def lines_of(page):
    return [trace for trace in page.traces if trace["mode"] == "lines" and len(trace["x"]) > 1]


def test_page_links_to_nothing_and_keeps_proportions(draw):
    page = draw(feature(shapely.Point(10, 60)))
    markup = re.sub(r"(<script[^>]*>).*?</script>", r"\1", page.page, flags=re.S)
    assert re.findall(r'(?:src|href)="([^"]*)"', markup) == ["data:,"]
    assert {trace["type"] for trace in page.traces} == {"scatter"}
    assert page.layout["yaxis"]["scaleratio"] == pytest.approx(2)


def test_text_stays_text(draw):
    text = "</script><a href='x'>&amp;"
    place = feature(shapely.Point(0, 0), **{text: text})
    other = feature(shapely.Point(1, 1), **{text: "z"})
    page = draw(place, other, title=text, slider=text, tiles=Tiles(URL, text))
    assert text not in page.page
    labels = [page.traces[-1]["hovertext"][0], page.captions[0], page.layout["title"]["text"]]
    for label in (*labels, page.layout["annotations"][0]["text"]):
        assert "<" not in label
        assert html.unescape(label).endswith(text)


@pytest.mark.parametrize("heading", [1, -1])
def test_arrows_point_to_the_last_vertex(draw, heading):
    [trace] = lines_of(draw(feature(shapely.LineString([(0, 50), (heading, 50)]))))
    _, *arrows = strokes(trace)
    assert arrows[-1][1] == pytest.approx([heading, 50])
    for left, tip, right in arrows:
        assert heading * (tip[0] - left[0]) > 0
        assert (left[1] - 50) * (right[1] - 50) < 0


def test_areas_keep_their_holes_and_join_across_the_meridian(draw):
    holed = shapely.box(179, 0, 180, 1) - shapely.box(179.2, 0.2, 179.4, 0.4)
    cut = shapely.MultiPolygon([holed, shapely.box(-180, 0, -179, 1)])
    first, second = lines_of(draw(feature(cut), feature(shapely.box(179, 2, 180, 3))))
    assert [shapely.LinearRing(ring).is_ccw for ring in strokes(first)] == [True, False, True]
    assert np.ptp(np.vstack(strokes(first))[:, 0]) == 2
    assert first["line"]["color"] != second["line"]["color"]


def test_slider_orders_values(draw):
    page = draw(*(feature(shapely.Point(day, 0), day=day) for day in (10, 9, 10)), slider="day")
    assert page.captions == ["day: 9", "day: 10"]
    assert [frame[-1]["x"].tolist() for frame in page.frames] == [[9], [10, 10]]
    with pytest.raises(ValueError, match="no 'day'"):
        draw(feature(shapely.Point(0, 0)), slider="day")


def test_one_value_needs_no_slider(draw):
    layout = draw(feature(shapely.Point(0, 0), day=9), slider="day").layout
    assert "sliders" not in layout
    assert layout["title"]["text"] == "Map, day: 9"


def test_backdrop_is_thinned_but_keeps_quiet_places(draw):
    fixes = np.vstack([np.random.default_rng(0).random((20_000, 2)), [[5, 5], [np.nan, 0]]])
    backdrop = draw(backdrop=tuple(fixes.T)).traces[0]
    assert 2_000 < len(backdrop["x"]) <= 6_000
    assert backdrop["x"].max() == 5


def test_nothing_to_draw_is_an_empty_map(draw):
    page = draw({"geometry": None}, feature(shapely.MultiPolygon()))
    assert not any(np.isfinite(trace["x"]).any() for trace in page.traces)


@pytest.mark.parametrize(
    ("url", "credit", "message"),
    [
        ("https://a.tile.OpenStreetMap.org/{z}/{x}/{y}.png", "OSM", "Referer"),
        ("tiles/{z}/{x}/{y}.png", "Ours", "must start with"),
        ("http://localhost/tiles", "Ours", "must hold"),
        ("http://{s}.localhost/{z}/{x}/{y}.png", "Ours", "subdomain"),
        (URL, " ", "attribution"),
    ],
)
def test_bad_tiles(url, credit, message):
    with pytest.raises(ValueError, match=message):
        Tiles(url, credit)


def test_hotspots_command_maps_every_area(tmp_path, read_map):
    vessels = Path(__file__).parents[3] / "datasets" / "vessels.csv"
    areas, page = tmp_path / "areas.json", tmp_path / "map.html"
    main(["hotspots", str(vessels), "-o", str(areas), "--map", str(page)])
    labels = set(read_map(page).traces[-2]["hovertext"])
    assert len(labels) == len(json.loads(areas.read_text())["features"]) > 0
