"""Generates datasets/taxis.csv: `python -m streaming.trajectories.samples.taxis > taxis.csv`."""

import numpy as np
import pandas as pd

from streaming.trajectories.projection import Projection

# Metres east and north of the centre; the last is an airport.
_RANKS = np.array([[0, 0], [-6000, 2500], [5500, -4000], [-3500, -6500], [13000, 11000]])
_METRES_A_MINUTE = 600


def sample_taxis(n_taxis: int = 150, minutes: int = 60, seed: int = 0) -> pd.DataFrame:
    """A fix a minute from taxis that wait at one of five ranks, then drive to another."""
    rng, projection = np.random.default_rng(seed), Projection(116.4, 39.9)
    taxis = []
    for taxi in range(1, n_taxis + 1):
        stops = _RANKS[rng.integers(len(_RANKS), size=minutes)] + rng.normal(0, 200, (minutes, 2))
        route = np.repeat(stops, 2, axis=0)  # arriving, then leaving
        lengths = np.hypot(*np.diff(route, axis=0).T)
        durations = np.where(lengths, lengths / _METRES_A_MINUTE, rng.uniform(15, 45, len(lengths)))
        passed = np.append(0, durations.cumsum()) - rng.uniform(0, 45)
        seconds = 60 * np.arange(minutes) + rng.integers(60)
        xy = np.column_stack([np.interp(seconds / 60, passed, axis) for axis in route.T])
        lon, lat = projection.to_degrees(xy + rng.normal(0, 15, xy.shape))
        times = np.datetime64("2024-05-06T08:00:00") + seconds
        columns = {"taxi_id": taxi, "time": times, "lon": lon.round(5), "lat": lat.round(5)}
        taxis.append(pd.DataFrame(columns))
    return pd.concat(taxis).sort_values(["time", "taxi_id"], ignore_index=True)


if __name__ == "__main__":
    print(sample_taxis().to_csv(index=False, lineterminator="\n"), end="")
