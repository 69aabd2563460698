"""A made-up two-way channel. `python -m streaming.trajectories.samples.ships` prints it as CSV."""

import numpy as np
import pandas as pd

from streaming.trajectories.projection import Projection

WRONG_WAY, OFF_LANE, TOO_FAST = 901, 902, 903  # their MMSIs


def sample_ships(n_ships: int = 80, seed: int = 0) -> pd.DataFrame:
    """Ships that keep right along a channel that bends through north, and three that do not."""
    rng, ships = np.random.default_rng(seed), []
    for ship in [*range(1, n_ships + 1), WRONG_WAY, OFF_LANE, TOO_FAST]:
        way, knots = (-1) ** ship, 30 if ship == TOO_FAST else rng.normal(12, 1.2)
        side = {WRONG_WAY: -1500, OFF_LANE: 9000}.get(ship, rng.normal(1500, 250)) * way
        along = way * np.arange(rng.uniform(-25_000, -24_000), 25_000, knots * 1852 / 3600 * 150)
        path = (40_000 + side) * np.exp(1j * along / 40_000) - 40_000
        xy = np.column_stack([path.real, path.imag]) + rng.normal(0, 15, (len(path), 2))
        lon, lat = Projection(-20.0, 45.0).to_degrees(xy)
        seconds = rng.integers(86_400) + 150 * np.arange(len(path))
        times = np.datetime64("2024-05-01T00:00:00") + seconds
        ships.append(
            pd.DataFrame({"MMSI": ship, "time": times, "lon": lon, "lat": lat}).round(
                {"lon": 4, "lat": 4}
            )
        )
    return pd.concat(ships, ignore_index=True)


if __name__ == "__main__":
    print(sample_ships().to_csv(index=False, lineterminator="\n"), end="")
