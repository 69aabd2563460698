import gzip

import numpy as np
import pytest

from streaming.trajectories import read_traces

ROWS = "1,2008-02-02 15:01:40,116.5,39.901\n1,2008-02-02 15:00:00,116.5,39.9\n"


def test_every_row_is_accounted_for(tmp_path):
    dirt = ["1,soon,116,39", "1,2008-02-02 15:02:00,0,0", "1,2008-02-02 15:03:00,116,99"]
    (tmp_path / "1.txt").write_text(ROWS * 2 + "\n".join(dirt))
    (tmp_path / "empty.txt").touch()
    with read_traces(tmp_path) as traces:
        [window] = traces.windows(300)
        assert {reason: n for reason, n in traces.counts.items() if n} == {
            "read": 7,
            "kept": 2,
            "repeat": 2,
            "unreadable time": 1,
            "zero coordinate": 1,
            "impossible position": 1,
        }
    np.testing.assert_allclose(window.speeds, [np.nan, 1.11], rtol=0.01)


@pytest.mark.parametrize("name", ["it's [1]*.csv", "a.csv.gz"])
def test_odd_names_and_compression(tmp_path, name):
    (tmp_path / name).write_bytes((gzip.compress if "gz" in name else bytes)(ROWS.encode()))
    with read_traces(tmp_path / name) as traces:
        assert traces.counts["kept"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2008-02-02 15:00:00,16.5,39.9\n", "cannot tell which column"),
        ("id,time,lat,lon\n" + ROWS, "beyond 90"),
        ("id,time,lon,lat\n1,02/03/2008 15:00,16.5,39.9\n", "day and month"),
    ],
)
def test_nothing_is_swapped_silently(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ValueError, match=message), read_traces(tmp_path):
        pass


def test_metres_across_the_180th_meridian_in_the_far_north(tmp_path):
    rows = "7,2020-01-01T00:00:00,179.99,80\n7,2020-01-01T01:00:30+01:00,-179.99,80\n"
    (tmp_path / "a.csv").write_text("MMSI,BaseDateTime,LON,LAT\n" + rows)
    with read_traces(tmp_path, bounds=(179, 70, -179, 85)) as traces:
        [window] = traces.windows(60)
        np.testing.assert_allclose(traces.projection.to_degrees(window.xy)[0], [179.99, -179.99])
    assert np.linalg.norm(window.xy[0] - window.xy[1]) == pytest.approx(387.9, abs=0.5)
