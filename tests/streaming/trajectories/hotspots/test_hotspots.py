import json

import numpy as np
import pytest
import shapely

from streaming.cli import main
from streaming.trajectories.hotspots import Settings, find_hotspots
from streaming.trajectories.hotspots.geojson import outline
from streaming.trajectories.hotspots.grid import cells_of, corners_of
from streaming.trajectories.hotspots.peaks import areas_around_peaks
from streaming.trajectories.hotspots.selection import fitting_cell, select_revisits, stopping_step
from streaming.trajectories.samples.vessels import sample_vessels


@pytest.mark.parametrize("seed", range(3))
def test_selection_matches_the_definitions(seed):
    rng = np.random.default_rng(seed)
    xy, blocks = rng.normal(0, 4, (200, 2)), rng.integers(0, 8, 200)
    selection = select_revisits(cells_of(xy, 1.0), blocks, 0.6)
    apart = np.abs(np.floor(xy)[:, None] - np.floor(xy)).max(axis=2)
    revisit = ((apart == 0) & (blocks[:, None] > blocks)).any(axis=1)
    for block in range(1, 8):
        b = blocks <= block
        c = b & revisit
        assert selection.confidence[block] == pytest.approx((apart[b][:, c] <= 1).any(1).mean())
        same = apart[c] == 0
        p, q = same[:, c].sum(1) / c.sum(), same[:, b].sum(1) / same[:, b].any(0).sum()
        assert selection.divergence[block] == pytest.approx(np.log(p / q).mean())
    last = 7 if selection.stop is None else selection.stop
    assert selection.rows.tolist() == np.flatnonzero(revisit & (blocks <= last)).tolist()


def test_stops_at_the_first_confident_minimum():
    divergence = np.array([np.nan, 3, 1, 2, 1, 2, 0, 1])
    assert stopping_step(np.arange(8) / 8, divergence, 0.4) == 4
    assert stopping_step(np.arange(8) / 8, divergence, 0.9) is None


def test_stops_where_a_falling_divergence_levels_off():
    divergence = np.array([np.nan, 0.1, 0.06, 0.012, 0.008, 0.005])
    assert stopping_step(np.ones(6), divergence, 0.8) == 3


def width(hotspot, cell):
    return (np.ptp(corners_of(hotspot.cells), axis=0).max() + 1) * cell


def assert_each_is_a_place(day, spots, hotspots, widest):
    assert all(outline(h.cells, day.cell).geom_type == "Polygon" for h in day.hotspots)
    holders = [[h for h in hotspots if cell in h.cells] for cell in cells_of(spots, day.cell)]
    assert len({id(hotspot) for [hotspot] in holders}) == len(spots)
    assert max(width(hotspot, day.cell) for [hotspot] in holders) <= widest


def test_stations_stand_apart_in_a_busy_city():
    rng = np.random.default_rng(0)
    stations = np.array([(0, 0), (1500, 300), (-2000, -900), (14000, 12000)])
    waiting = rng.normal(stations, 90, (1500, 4, 2)).reshape(-1, 2)
    xy = np.concatenate([waiting, rng.normal(0, 2000, (30_000, 2))])
    day = find_hotspots(xy, rng.uniform(0, 86_400, len(xy)), rng.integers(500, size=len(xy)))
    assert_each_is_a_place(day, stations, day.hotspots[:6], 750)
    assert day.selection.stop is not None


def test_berths_stand_apart_even_if_only_used_late():
    rng = np.random.default_rng(0)
    berths = np.array([(60 + 400 * n, 60 + 9000 * (n // 6)) for n in range(12)])
    berth, times = np.repeat(np.arange(12), 200), rng.uniform(0, 86_400, 2400)
    times[berth == 0] = rng.uniform(18 * 3600, 86_400, 200)
    day = find_hotspots(rng.normal(berths[berth], 15), times, berth)
    assert_each_is_a_place(day, berths, day.hotspots, 250)


@pytest.mark.parametrize(("dip", "lower"), [(8, 1), (9, -1)])
def test_a_lower_peak_ends_at_the_dip(dip, lower):
    cells = cells_of(np.column_stack([np.arange(6), np.zeros(6)]), 1.0)
    heights = np.array([40, 30, 9, dip, 12, 16])
    assert areas_around_peaks(cells, heights, np.zeros(6, int)).tolist() == [
        0,
        0,
        -1,
        -1,
        lower,
        lower,
    ]


def test_an_evenly_busy_road_is_cut_into_lengths():
    xy = np.tile(np.column_stack([np.arange(0, 30_000, 125), np.zeros(240)]), (4, 1))
    day = find_hotspots(xy, np.repeat(np.arange(4) * 10_800, 240), np.zeros(960))
    assert len(day.hotspots) > 1
    assert max(width(hotspot, day.cell) for hotspot in day.hotspots) <= 5000


@pytest.mark.parametrize(("spread", "cell"), [(200, 125), (3000, 500), (50_000, 1000)])
def test_the_cell_follows_the_data(spread, cell):
    xy = np.random.default_rng(0).normal(0, spread, (4000, 2))
    assert fitting_cell(xy, np.arange(4000) // 500) == cell


@pytest.mark.parametrize("method", ["kmeans", "chameleon"])
def test_one_place(method):
    settings = Settings(method, block=3600)
    assert not find_hotspots([(0, 0)], [0], ["a"], settings).hotspots
    [hotspot] = find_hotspots([(0, 0)] * 3, [0, 1, 4000], ["a", "a", "b"], settings).hotspots
    assert (hotspot.positions, hotspot.visits, hotspot.vessels) == (3, 2, 2)


@pytest.mark.parametrize("method", ["kmeans", "chameleon"])
@pytest.mark.parametrize("port", [(-12.0, 54.0), (180.0, 65.0)])
def test_command_finds_the_grounds_and_not_the_port(tmp_path, method, port):
    source, output = tmp_path / "fleet.csv", tmp_path / "out.geojson"
    sample_vessels(centre=port).to_csv(source, index=False)
    assert main(["hotspots", str(source), "-o", str(output), "--method", method]) == 0
    features = json.loads(output.read_text())["features"]
    assert {feature["properties"]["vessels"] for feature in features} == {10}
    # Chameleon may give a long ground a hotspot at each end.
    assert 3 <= len(features) <= (3 if method == "kmeans" else 5)
    for feature in features:
        area = shapely.geometry.shape(feature["geometry"])
        assert area.is_valid and 0 < area.area < 0.1
        assert shapely.box(-180, -90, 180, 90).covers(area)
        assert area.distance(shapely.Point(port)) > 0.05


def test_too_many_blocks_are_refused():
    times = np.arange(10_001)
    with pytest.raises(ValueError, match="10,001 blocks"):
        find_hotspots(np.zeros((len(times), 2)), times, times, Settings(block=1))


@pytest.mark.parametrize(
    "options", [["--cell", "0"], ["--cell", "1e300"], ["--block", "48"], ["--period", "1e12"]]
)
def test_bad_options_write_nothing(tmp_path, options):
    source, output = tmp_path / "fleet.csv", tmp_path / "out.geojson"
    sample_vessels().to_csv(source, index=False)
    assert main(["hotspots", str(source), "-o", str(output), *options]) == 1
    assert not output.exists()
