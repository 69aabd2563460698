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
