import json

import numpy as np
import pytest
import shapely

from streaming.cli import main
from streaming.trajectories.hotspots import Settings, find_hotspots
from streaming.trajectories.hotspots.grid import cells_of
from streaming.trajectories.hotspots.selection import select_revisits, stopping_step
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
    assert [feature["properties"]["vessels"] for feature in features] == [10, 10, 10]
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
