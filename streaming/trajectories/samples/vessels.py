"""A made-up fishing fleet. `python -m streaming.trajectories.samples.vessels` prints it as CSV."""

import numpy as np
import pandas as pd

from streaming.trajectories.projection import Projection


def sample_vessels(seed: int = 0, centre: tuple[float, float] = (-12.0, 54.0)) -> pd.DataFrame:
    """A day of 30 boats that lie in a port at `centre`, then work an arc, a strip or a patch."""
    rng = np.random.default_rng(seed)
    times = pd.date_range("2024-05-01", periods=144, freq="10min")
    steps = np.arange(len(times))
    boats = []
    for boat in range(30):
        along = np.sin(steps / rng.uniform(9, 14) + rng.uniform(0, 2 * np.pi))
        km = [
            np.column_stack([9 * np.sin(1.4 * along), 16 + 9 * np.cos(1.4 * along)]),
            np.column_stack([-22 + 3 * along, 6 + 8 * along]),
            np.column_stack([20 + 2 * along, 4 + 2 * np.cos(steps / 3)]),
        ][boat % 3] + rng.normal(0, 0.5, (len(steps), 2))
        progress = ((steps - rng.integers(3, 18)) / 8).clip(0, 1)
        knots = np.select([progress == 0, progress < 1], [0, 9], rng.uniform(2, 4, len(steps)))
        lon, lat = Projection(*centre).to_degrees(km * 1000 * progress[:, None])
        fixes = {"MMSI": boat + 1, "BaseDateTime": times, "LAT": lat, "LON": lon, "SOG": knots}
        boats.append(pd.DataFrame(fixes).round({"LAT": 4, "LON": 4, "SOG": 1}))
    return pd.concat(boats, ignore_index=True)


if __name__ == "__main__":
    print(sample_vessels().to_csv(index=False, lineterminator="\n"), end="")
