import gzip

import numpy as np
import pytest

from chameleon.tables import TextOptions, read_table
from chameleon.tables.times import read_times, settle_time_format
from streaming.trajectories import read_traces

ROWS = "1,2008-02-02 15:01:40,116.5,39.901\n1,2008-02-02 15:00:00,116.5,39.9\n"


def test_every_row_is_accounted_for(tmp_path):
    dirt = ["1,soon,116,39", "1,2008-02-02 15:02:00,0,0", "1,2008-02-02 15:03:00,116,99"]
    (tmp_path / "1.txt").write_text(ROWS * 2 + "\n".join(dirt))
    (tmp_path / "empty.txt").touch()
    with pytest.warns(UserWarning, match="'soon'"), read_traces(tmp_path) as traces:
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
        ("id,time,lon,lat\n1,45418.5,16.5,39.9\n", "--time-format excel"),
        ("id,time,lon,lat\n1,202405060800,16.5,39.9\n", "unit of"),
        ("id,time,lon,lat\né,2008-02-02,16.5,39.9\n", "--encoding"),
        (ROWS * 1000 + "é" + ROWS, "--encoding"),
        (ROWS * 1000 + '"' + ROWS, "line 2001: a quote"),
        (ROWS * 1000 + ('"' + ROWS) * 2, "line 2001: a quote"),
        ("id,time,lon,lat\n", "no rows of data"),
    ],
    ids=lambda text: text[:40],
)
def test_nothing_is_swapped_silently(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text, "cp1252")
    with pytest.raises(ValueError, match=message), read_traces(tmp_path):
        pass


def test_metres_across_the_180th_meridian_in_the_far_north(tmp_path):
    rows = "7,2020-01-01T00:00:00,179.99,80\n7,2020-01-01T01:00:30+01:00,-179.99,80\n"
    (tmp_path / "a.csv").write_text("MMSI,BaseDateTime,LON,LAT\n" + rows)
    with read_traces(tmp_path, bounds=(179, 70, -179, 85)) as traces:
        [window] = traces.windows(60)
        np.testing.assert_allclose(traces.projection.to_degrees(window.xy)[0], [179.99, -179.99])
    assert np.linalg.norm(window.xy[0] - window.xy[1]) == pytest.approx(387.9, abs=0.5)


def fixes(path, **options):
    with read_traces(path, **options) as traces:
        return [
            (traces.vehicle_names[vehicle], str(np.datetime64(int(time), "s")), lon)
            for window in traces.windows(300)
            for vehicle, time, lon in zip(window.vehicles, window.times, window.lon, strict=True)
        ]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,time,lon,lat\n007,45418.5,-16.125,39\n,,,\n", {"time_format": "excel"}),
        ('id,time,lon,lat,note\n"007",1714996800,-16.125,39,"two\nlines"\n', {}),
        ('id,time,lon,lat,note\n007,1714996800,-16.125,39,12" net\n', {}),
        ("id,time,lon,lat\n007,1714996800000,\u221216.125,39\n", {}),
        ("id;time;lon;lat\n007;1714996800;-16,125;39,125\n", {}),
        (",ID,Date,Time,Lon,Lat\n0,007,2024-05-06,12:00,-16.125,39\n", {}),
        ("id,time,经度,纬度\n007,6 May 2024 12:00,-16.125,39\n", {"text": TextOptions("gbk")}),
    ],
)
def test_spellings(tmp_path, text, options):
    (tmp_path / "a.csv").write_text(text, options.get("text", TextOptions()).encoding)
    assert fixes(tmp_path, **options) == [("007", "2024-05-06T12:00:00", -16.125)]


@pytest.mark.parametrize(
    ("days", "year", "dates"),
    [
        ("0229 1231 0101", None, "1999-12-31 2000-01-01 2000-02-29"),
        ("0101 0301 1130 1231", 2020, "2020-11-30 2020-12-31 2021-01-01 2021-03-01"),
        ("0301 1130", 2019, "2019-03-01 2019-11-30"),
    ],
)
def test_times_with_no_year(tmp_path, days, year, dates):
    rows = "".join(f"1,{day} 23:59:59,116,39\n" for day in days.split())
    (tmp_path / "a.csv").write_text("渔船ID,time,lon,lat\n" + rows, "utf-8")
    times = [time for _, time, _ in fixes(tmp_path, year=year)]
    assert times == [f"{date}T23:59:59" for date in dates.split()]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("2024-05-16 08:00:00 +0200", "2024-05-16T06:00:00"),
        ("2024-05-16T08:00:00Z", "2024-05-16T08:00:00"),
        ("20240516T080000Z", "2024-05-16T08:00:00"),
        ("2024.05.16 08:00:00", "2024-05-16T08:00:00"),
        ("19900101_051759", "1990-01-01T05:17:59"),
        ("16/05/2024 08:00:01", "2024-05-16T08:00:01"),
        ("5/16/2024 8:00:01 PM", "2024-05-16T20:00:01"),
    ],
)
def test_times_are_read_as_in_tables(tmp_path, pack, cell, time):
    (path := tmp_path / "a.csv").write_bytes(pack(f"id,time,lon,lat\n7,{cell},16,39\n".encode()))
    assert fixes(path) == [("7", time, 16)]
    table = read_table(path)
    assert read_times(table, 1, settle_time_format(table, 1, None)) == np.datetime64(time)


def test_a_day_that_does_not_exist_is_unreadable(tmp_path):
    days = ["28/02/2023", "30/02/2023", "1/3/2023"]
    rows = "".join(f"7,{day} 08:00:00,116,39\n" for day in days)
    (tmp_path / "a.csv").write_text(rows)
    with pytest.warns(UserWarning, match="unreadable time: 1; cannot read '30/02/2023"):
        assert [time[:10] for _, time, _ in fixes(tmp_path)] == ["2023-02-28", "2023-03-01"]


@pytest.mark.parametrize(("name", "pack"), [("a.csv", bytes), ("a.csv.gz", gzip.compress)])
@pytest.mark.parametrize("last", ["", "# a comment", '2,2008-02-02,116,39,12" net'])
def test_ragged_rows_and_stray_quotes_whatever_the_packing(tmp_path, name, pack, last):
    good = [f"1,2008-02-02 15:00:{second:02},116,39,x" for second in range(30)]
    ragged = ["", "3,2008-02-02,117,39", "", "4,2008-02-02,116", "5,2008-02-02,116,39,x,y"]
    text = "\n".join(["id,time,lon,lat,note", *good[:25], *ragged, *good[25:], last])
    (tmp_path / name).write_bytes(pack(text.encode()))
    with pytest.warns(UserWarning, match="too many cells: 1; unreadable position: 1"):
        kept = fixes(tmp_path)
    assert len(kept) == 31 + ("net" in last)
    assert ("3", "2008-02-02T00:00:00", 117) in kept

    (tmp_path / name).write_bytes(pack(text.replace("\n3,", '\n"3,').encode()))
    with pytest.raises(ValueError, match="line 28: a quote"):
        fixes(tmp_path)


def test_files_with_one_title_keep_their_own_columns(tmp_path):
    (tmp_path / "a.csv").write_text("Export\n\ntime,lon,lat\n2024-05-06,16,39\n")
    (tmp_path / "b.csv").write_text("Export\n\ntime,lat,lon\n2024-05-06,39,16\n")
    assert [(name, lon) for name, _, lon in fixes(tmp_path)] == [("a.csv", 16), ("b.csv", 16)]


def test_course_over_ground_is_preferred_and_leaves_the_fingerprint_alone(tmp_path):
    cells = ["0", "359.5", "360", "511", "-1", "", "north", "359.999999999", "1e300"]
    rows = "".join(f"7,2024-05-06 12:00:0{n},16,39,90,{cell}\n" for n, cell in enumerate(cells))
    (tmp_path / "a.csv").write_text("id,time,lon,lat,Heading,COG\n" + rows)
    fingerprints = set()
    for columns, courses in [({}, [0, 359.5] + [np.nan] * 7), ({"course": 5}, [90] * 9)]:
        with read_traces(tmp_path, columns=columns) as traces:
            np.testing.assert_array_equal(next(traces.windows(60)).courses, courses)
            fingerprints.add(traces.fingerprint())
    assert len(fingerprints) == 1
