import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from streaming.trajectories import read_traces


def save(path, vehicles, times, lon, lat):
    columns = {"mmsi": vehicles, "time": 1_714_996_800 + times, "lon": lon, "lat": lat}
    pd.DataFrame(columns).to_csv(path / "a.csv", index=False)
    return path


@pytest.mark.parametrize(
    "ports",
    [
        [(-74, 40.6), (144.65, 13.45)],
        [(-74, 40.6)] * 3 + [(106, -40.6), (180, -17), (15, 89.9), (4, 52), (9, 54), (-158, 21)],
    ],
)
def test_lengths_are_right_in_every_region(tmp_path, ports):
    vehicles, steps = np.divmod(np.arange(20 * len(ports)), 20)
    bearings = np.random.default_rng(0).uniform(0, 360, len(ports))[vehicles]
    starts = np.array(ports, float)[vehicles].T
    lon, lat, _ = Geod(ellps="WGS84").fwd(*starts, bearings, 600.0 * (steps - 10))
    with read_traces(save(tmp_path, vehicles, 60 * steps, lon, lat)) as traces:
        [window] = traces.windows(3600)
        back = traces.projection.to_degrees(window.xy)
        between = traces.projection.to_degrees([[1.5e7, 0], [np.nan, np.nan]])
        assert not any("lengths" in note for note in traces.notes)
    np.testing.assert_allclose(window.speeds[len(ports) :], 10, rtol=0.01)
    assert Geod(ellps="WGS84").inv(*back, window.lon, window.lat)[2].max() < 5
    assert np.isfinite(between[0]).tolist() == [True, False]


def test_an_unbroken_region_is_not_cut_and_its_distortion_is_told(tmp_path):
    lon = np.arange(1.0, 80)
    with read_traces(save(tmp_path, 1, np.arange(79), lon, 1.0)) as traces:
        [window] = traces.windows(3600)
        assert "off by up to 6%" in traces.notes[-1]
    np.testing.assert_allclose(np.hypot(*np.diff(window.xy, axis=0).T), 111_300, rtol=0.07)
