import gzip

import numpy as np
import pytest

from streaming.trajectories import read_traces

NOON = 1_714_996_800  # on 2024-05-06
PLT_HEAD = "Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n0,2,255,T,0,0,2,84\n0\n"
POINT = '<trkpt lat="50" lon="{}"><time>2024-05-06T12:00:0{}Z</time>{}</trkpt>'


def read(path, **options):
    with read_traces(path, **options) as traces:
        [window] = traces.windows(3600)
        return traces.vehicle_names, window


def write_walkers(path, header, row, n_walkers=2):
    rows = [
        row.format(
            n=n,
            who=n % n_walkers,
            time=f"2024-05-06 12:00:{n // n_walkers:02}",
            place=f"{10 + n % n_walkers + n // n_walkers / 1e4},50",
        )
        for n in range(40)
    ]
    path.write_text("\n".join([header, *rows]))
    return path


@pytest.mark.parametrize(
    ("header", "row", "n_walkers", "names"),
    [
        ("id,trajectory_id,t,lon,lat", "{n},{who},{time},{place}", 2, ["0", "1"]),
        ("id,fleet_no,cab_no,t,lon,lat", "x{n},9,{who},{time},{place}", 2, ["0", "1"]),
        ("id,trip_no,t,lon,lat", "{who},{n},{time},{place}", 2, ["0", "1"]),
        ("id,t,lon,lat", "{n},{time},{place}", 1, ["a.csv"]),
        ("id,seen,lon,lat", "{who},{time},{place}", 2, ["0", "1"]),
    ],
)
def test_columns_are_told_by_content(tmp_path, header, row, n_walkers, names):
    found, window = read(write_walkers(tmp_path / "a.csv", header, row, n_walkers))
    assert found == names
    np.testing.assert_allclose(window.speeds[n_walkers:], 7.17, rtol=0.01)


def test_ids_that_are_named_or_that_number_scattered_places_stay(tmp_path):
    path = write_walkers(tmp_path / "a.csv", "id,t,lon,lat", "{n},{time},{place}", 1)
    assert len(read(path, columns={"vehicle": "id"})[0]) == 40
    places = np.random.default_rng(0).uniform(10, 11, (40, 2))
    rows = [f"{n},{NOON},{lon},{lat}" for n, (lon, lat) in enumerate(places)]
    path.write_text("\n".join(["id,t,lon,lat", *rows]))
    assert len(read(path)[0]) == 40


def test_movebank(tmp_path):
    header = "event-id,timestamp,location-long,location-lat,ground-speed,tag-local-identifier,"
    row = "{n},{time}.000,{place},3.5,77,fox{who}"
    path = write_walkers(tmp_path / "a.csv", header + "individual-local-identifier", row)
    names, window = read(path)
    assert (names, set(window.speeds)) == (["fox0", "fox1"], {3.5})


def test_geolife_has_a_folder_for_each_person(tmp_path):
    for second, person in enumerate(["000", "000", "010"]):
        (folder := tmp_path / person / "Trajectory").mkdir(parents=True, exist_ok=True)
        row = f"39.9,116.3,0,492,45418.5,2024-05-06,12:00:0{second}\n"
        (folder / f"{second}.plt").write_text(PLT_HEAD + row, newline="\r\n")
    (folder / "empty.plt").write_text(PLT_HEAD)
    (tmp_path / "010" / "labels.txt").write_text("Start\tMode\n2008/03/28 14:52:54\ttrain\n")
    names, window = read(tmp_path)
    assert (names, list(window.vehicles)) == (["000", "010"], [0, 0, 1])
    assert (list(window.times - NOON), set(window.lon)) == ([0, 1, 2], {116.3})
    assert read(tmp_path / "000")[0] == ["000"]


@pytest.mark.parametrize(("name", "pack"), [("a.gpx", bytes), ("a.GPX.gz", gzip.compress)])
def test_gpx_tracks_are_vehicles(tmp_path, name, pack):
    more = "<extensions><g:speed>2.5</g:speed><g:course>90</g:course></extensions>"
    text = f"""<gpx xmlns="urn:gpx" xmlns:g="urn:g"><metadata><time>2030-01-01</time></metadata>
        <wpt lat="1" lon="1"><time>2024-05-06T12:00:00Z</time></wpt>
        <trk><trkseg>{POINT.format(10, 0, more)}</trkseg></trk>
        <trk><trkseg>{POINT.format(11, 1, "")}</trkseg></trk></gpx>"""
    (tmp_path / name).write_bytes(pack(text.encode()))
    names, window = read(tmp_path)
    assert (names, list(window.times - NOON)) == ([name, f"{name} #2"], [0, 1])
    np.testing.assert_array_equal(
        [window.lon, window.speeds, window.courses], [[10, 11], [2.5, np.nan], [90, np.nan]]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE gpx [<!ENTITY a "b">]><gpx>&a;</gpx>', "declares the entity 'a'"),
        ("<gpx><trk>" + POINT.format(10, 0, ""), "a.gpx: cannot be read as GPX: no element"),
        ("", "no rows of data"),
    ],
)
def test_bad_gpx_is_refused(tmp_path, text, message):
    (tmp_path / "a.gpx").write_text(text)
    with pytest.raises(ValueError, match=message):
        read(tmp_path)


@pytest.mark.parametrize("opening", ["\n", "\ufeff\r\n  "])
def test_gpx_after_a_blank_line(tmp_path, opening):
    text = f'{opening}<?xml version="1.0"?><gpx><trk>{POINT.format(10, 0, "")}</trk></gpx>'
    (tmp_path / "a.gpx").write_text(text, "utf-8")
    assert list(read(tmp_path)[1].lon) == [10]


def test_movebank_outliers_and_reference_data_are_left_out(tmp_path):
    (tmp_path / "foxes.csv").write_text(
        "visible,timestamp,location-long,location-lat,individual-local-identifier\n"
        "false,2024-05-06 12:00:00,10,50,fox\ntrue,2024-05-06 12:00:00,10,50,fox\n"
        "FALSE,2024-05-06 12:00:01,70,50,fox\n"
    )
    (reference := tmp_path / "foxes-reference-data.csv").write_text(
        "tag-id,animal-id,deploy-on-date,deploy-on-latitude\n7,fox,2024-05-01 00:00:00.000,50\n"
    )
    with read_traces(tmp_path) as traces:
        assert traces.describe_counts() == "rows read: 3; kept: 1; marked as outlier: 2"
        assert any(f"skipped {reference}" in line for line in traces.guesses)
    with pytest.raises(ValueError, match="cannot tell which column is lon or lat"):
        read(reference)


def test_a_trace_with_odd_names_is_not_skipped(tmp_path):
    write_walkers(tmp_path / "a.csv", "mmsi,time,lon,lat", "{who},{time},{place}")
    write_walkers(tmp_path / "b.csv", "mmsi,zeit,x,y", "{who},{time},{place}")
    with pytest.raises(ValueError, match=r"b\.csv: cannot tell which column"):
        read(tmp_path)


def test_porto_has_a_trip_in_each_row(tmp_path):
    lines = ["[[-8.61,41.1],[-8.62,41.1]]", "[]", "[[-8.63, 41.2], [-8.64, 41.2]]"]
    rows = [f'T{n},77,{NOON + 100 * n},"{line}"' for n, line in enumerate(lines)]
    (tmp_path / "a.csv").write_text("\n".join(["TRIP_ID,TAXI_ID,TIMESTAMP,POLYLINE", *rows]))
    with pytest.warns(UserWarning, match="unreadable position: 1"):
        names, window = read(tmp_path)
    assert [names[vehicle] for vehicle in window.vehicles] == ["T0", "T0", "T2", "T2"]
    np.testing.assert_array_equal(
        [window.times - NOON, window.lon, window.lat],
        [[0, 15, 200, 215], [-8.61, -8.62, -8.63, -8.64], [41.1, 41.1, 41.2, 41.2]],
    )


@pytest.mark.parametrize("line", ["LINESTRING (10 50, 11 51)", "[(10, 50), (11, 51)]"])
def test_other_polylines_need_their_interval(tmp_path, line):
    (tmp_path / "a.csv").write_text(f'bus_id,time,route\n7,{NOON},"{line}"\n')
    with pytest.raises(ValueError, match="--fix-interval"):
        read(tmp_path)
    _, window = read(tmp_path, fix_interval=60)
    np.testing.assert_array_equal(
        [window.times - NOON, window.lon, window.lat], [[0, 60], [10, 11], [50, 51]]
    )


@pytest.mark.parametrize(
    ("name", "written", "meant"),
    [
        ("COG", [-60.6, -204.8, -49.6, 204.7, -1], [349, 204.8, np.nan, 204.7, np.nan]),
        ("course", [-60.6, -200, 10], [349, 209.6, 10]),
        ("COG", [-10, -90, 170], [350, 270, 170]),
        ("course", [-99, 20, -99], [np.nan, 20, np.nan]),
    ],
)
def test_negative_courses(tmp_path, name, written, meant):
    rows = [f"7,{NOON + n},10,50,{course}" for n, course in enumerate(written)]
    (tmp_path / "a.csv").write_text("\n".join([f"mmsi,time,lon,lat,{name}", *rows]))
    np.testing.assert_allclose(read(tmp_path)[1].courses, meant, atol=1e-3)


@pytest.mark.parametrize("header", ["lon,lat", "lat,lon"])
@pytest.mark.parametrize(
    ("places", "n_kept"),
    [("-0.001,51 0,51 0.001,51", 3), ("0,51 0,51.1", 2), ("16,51 0,51", 1), ("0.1,0.1 0,0", 1)],
)
def test_a_zero_is_kept_where_the_track_passes(tmp_path, header, places, n_kept):
    rows = [f"7,{NOON + n},{place}" for n, place in enumerate(places.split())]
    (tmp_path / "a.csv").write_text("\n".join([f"id,time,{header}", *rows]))
    assert len(read(tmp_path)[1].times) == n_kept
