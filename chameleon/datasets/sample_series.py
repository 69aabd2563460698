"""Made-up monthly series. `python -m chameleon.datasets.sample_series` prints them as CSV."""

import numpy as np
import pandas as pd


def sample_series(seed: int = 0) -> pd.DataFrame:
    """Six years of 36 shops, whose seasonal sales rise, fall or peak, each at its own time."""
    rng = np.random.default_rng(seed)
    months = pd.period_range("2019-01", periods=72, freq="M")
    steps = np.arange(len(months))
    shops = []
    for shop in range(36):
        turn = np.tanh((steps - rng.uniform(30, 42)) / 8)
        trend = [turn, -turn, 1 - 2 * turn**2][shop % 3]
        sales = 100 + 30 * trend + 6 * np.sin(np.pi * steps / 6) + rng.normal(0, 2, len(steps))
        shops.append(pd.DataFrame({"shop": f"S{shop + 1:02}", "time": months, "value": sales}))
    return pd.concat(shops, ignore_index=True).round({"value": 1})


if __name__ == "__main__":
    print(sample_series().to_csv(index=False, lineterminator="\n"), end="")
