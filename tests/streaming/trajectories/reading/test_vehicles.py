"""Which fixes belong to one vehicle is told by the tracks, whatever the columns are called."""

import numpy as np
import pandas as pd
import pytest

from streaming.trajectories import read_traces
from streaming.trajectories.reading import sample


def track(who, lon, *, start=0, every=20, n=30, pace=1e-3, **more):
    steps = np.arange(n)
    times = 1_714_996_800 + start + every * steps
    return pd.DataFrame({"t": times, "lon": lon + pace * steps, "lat": 50.0, **more, "who": who})


@pytest.fixture
def vehicles(tmp_path):
    def read(*tracks, names=None, **options):
        pd.concat(tracks).rename(columns=names or {}).to_csv(tmp_path / "a.csv", index=False)
        with read_traces(tmp_path, **options) as traces:
            return traces.vehicle_names

    return read


@pytest.mark.parametrize(
    "tracks",
    [
        [track("a", 10), track("b", 10.05, start=10)],
        [track("a", 10, pace=0), track("b", 11, pace=0)],
        [track("a", 10, every=3600), track("b", 10.1, start=900, every=3600)],
        [track("a", 10, every=1, n=300, pace=1e-4), track("b", 11, every=100, n=3)],
        [track("a", 10), track("b", 40, start=700)],
    ],
    ids=["in turn", "moored", "slow", "one is rare", "one after the other"],
)
def test_an_id_of_any_name_is_found(vehicles, tracks):
    assert vehicles(*tracks) == ["a", "b"]


def test_neither_a_coarser_nor_a_finer_column_is_taken(vehicles):
    fleet = [
        track(who, 10 + n, start=n, flag=n // 2, leg=np.arange(30) // 10 + 3 * n, draft=n + 0.5)
        for n, who in enumerate("abcd")
    ]
    assert vehicles(*fleet) == list("abcd")


def test_a_usual_name_gives_way_if_its_tracks_leap(vehicles):
    assert vehicles(track("a", 10, vehicle="bus"), track("b", 11, vehicle="bus")) == ["a", "b"]


def test_days_apart_a_column_must_be_named_like_an_id(vehicles):
    tracks = track("a", 10), track("b", 10.5, start=86_400)
    assert vehicles(*tracks) == ["a.csv"]
    assert vehicles(*tracks, names={"who": "ssvid"}) == ["a", "b"]


def test_the_second_vehicle_may_lie_far_down_a_long_file(vehicles, monkeypatch):
    monkeypatch.setattr(sample, "_MOST_ROWS", 2000)
    tracks = [track(who, lon, n=40_000, pace=1e-6) for who, lon in (("a", 10), ("b", 11))]
    assert vehicles(*tracks) == ["a", "b"]


@pytest.mark.parametrize(
    "one",
    [
        track(np.arange(30) % 2, 10),
        track(np.arange(30) // 5, 10),
        track(["home", "work"] * 15, np.tile([10, 10.1], 15), every=30_000, pace=0),
        track("jet", 10, pace=0.07),
        track("wild", 10 + (np.arange(60) % 20 == 9), n=60),
    ],
    ids=["state", "stretch", "places", "aircraft", "wild fixes"],
)
def test_one_vehicle_is_not_split(vehicles, one):
    assert vehicles(one) == ["a.csv"]


@pytest.mark.parametrize(
    ("name", "as_is", "one"), [("who", "file", "a.csv"), ("mmsi", "mmsi", "x")]
)
def test_leaps_that_no_column_explains_are_refused(vehicles, name, as_is, one):
    tracks, names = (track("x", 10), track("x", 11, start=10)), {"who": name}
    with pytest.raises(ValueError, match=f"leap to and fro.*--columns vehicle={as_is} to take"):
        vehicles(*tracks, names=names)
    assert vehicles(*tracks, names=names, columns={"vehicle": as_is}) == [one]


def test_two_of_a_fleet_that_share_an_id_are_parted(vehicles, tmp_path):
    fleet = [track(who, 10 + n, start=n) for n, who in enumerate("aabcd")]
    assert vehicles(*fleet, names={"who": "mmsi"}) == ["a", "a #2", "b", "c", "d"]
    with read_traces(tmp_path) as traces:
        [window] = traces.windows(3600)
        assert "'a' leap to and fro" in traces.guesses[-1]
    np.testing.assert_array_equal(window.vehicles, window.lon // 1 - 10)
