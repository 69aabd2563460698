import json

import numpy as np
import pandas as pd
import pytest
import shapely
from sklearn.metrics import adjusted_rand_score

from streaming.cli import main
from streaming.trajectories.projection import Projection
from streaming.trajectories.samples.errands import track_with_stops
from streaming.trajectories.stops import cdbscan
from streaming.trajectories.stops.grouping import places_of


@pytest.mark.parametrize(("interval", "error"), [(1, 5), (5, 20), (30, 10), (90, 25)])
def test_known_stops_are_found_at_any_rate(interval, error):
    xy, times, truth = track_with_stops(50, interval, error)
    found = cdbscan(xy, times)
    assert found.max() + 1 == len(set(truth)) - 1
    assert adjusted_rand_score(truth, found) > 0.85


def test_a_crawl_is_no_stop_and_a_return_is_another():
    times, noise = np.arange(0, 3000, 10.0), np.random.default_rng(0).normal(0, 3, (300, 2))
    assert (cdbscan(noise + np.c_[0.2 * times, 0 * times], times) == -1).all()
    away = np.interp(times, [0, 1000, 1200, 1400, 3000], [0, 0, 2000, 0, 0])
    assert cdbscan(noise + away[:, None], times)[[50, 120, 200]].tolist() == [0, -1, 1]
    assert cdbscan(noise, times + 9000 * (times >= 1000))[[50, 200]].tolist() == [0, 1]


@pytest.mark.parametrize("times", [[], [0], [5, 5, 5], [0, 1, 2]])
def test_tiny_tracks_have_none(times):
    assert (cdbscan(np.zeros((len(times), 2)), times) == -1).all()


def test_terminals_on_one_busy_road_are_places_apart():
    rng = np.random.default_rng(0)
    terminals = np.repeat([[0, 0], [400, 0], [3000, 0]], 300, axis=0) + rng.normal(0, 25, (900, 2))
    road = np.c_[rng.uniform(-500, 3500, 400), rng.normal(0, 8, 400)]
    found = places_of(xy := np.r_[terminals, road, [[9000, 0]]], np.full(1301, 10))
    assert adjusted_rand_score(np.arange(900) // 300, found[:900]) > 0.9 and found[-1] == -1
    assert max(np.ptp(xy[found == place, 0]) for place in range(found.max() + 1)) <= 1000


def test_the_command_counts_visits_and_trips(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    minutes = np.arange(100)
    east = np.interp(minutes, [0, 20, 30, 60, 75, 99], [0, 0, 5000, 5000, 0, 0])
    lon, lat = Projection(179.99, 10).to_degrees(np.c_[east, 0 * east])
    times = np.datetime64("2024-01-01T07:50") + minutes
    names = ["=a", "b", "c", "d"]
    rows = [pd.DataFrame({"vehicle": v, "time": times, "lon": lon, "lat": lat}) for v in names]
    pd.concat(rows).to_csv("in.csv", index=False)
    outputs = ["-o", "stops.csv", "--places", "places.geojson", "--trips", "trips.csv"]
    assert main(["stops", "in.csv", *outputs]) == 0
    stops = pd.read_csv("stops.csv")
    assert stops.minutes.tolist() == [20, 30, 24] * 4 and stops.place.tolist() == [0, 1, 0] * 4
    assert stops.loc[1, ["vehicle", "start"]].tolist() == ["'=a", "2024-01-01T08:20:00Z"]
    assert pd.read_csv("trips.csv").to_numpy().tolist() == [[0, 1, 4, 4, 10], [1, 0, 4, 4, 15]]
    home = json.loads((tmp_path / "places.geojson").read_text())["features"][0]
    assert shapely.geometry.shape(home["geometry"]).contains(shapely.Point(179.99, 10))
    facts = [home["properties"][name] for name in ("visits", "vehicles", "busiest_hours")]
    assert facts == [8, 4, "07:00 09:00"]
    assert main(["stops", "in.csv", "--min-duration", "99", *outputs]) == 0
    assert pd.read_csv("stops.csv").empty and pd.read_csv("trips.csv").empty
