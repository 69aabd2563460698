import re
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd


def test_the_documented_query_finds_the_jam_and_not_the_car_park():
    rng, tracks = np.random.default_rng(0), []
    for vehicle in range(60):
        hour, parked = (8, 14, 8)[vehicle % 3], vehicle % 3 == 2
        kmh = 6 if parked else {8: 10, 14: 60}[hour]  # GPS jitter gives the parked a speed
        metres = rng.normal(0, 40, 30) if parked else np.arange(30) * 300.0
        seconds = hour * 3600 + np.arange(30) * 300 / (kmh / 3.6)
        time = pd.to_datetime(seconds, unit="s")
        place = {"lon": 116 + metres / 85_000, "lat": 39.9 if parked else 40.0}
        tracks.append(pd.DataFrame({"vehicle": vehicle, "time": time, **place, "speed_kmh": kmh}))
    manual = (Path(__file__).parents[4] / "docs" / "traces.md").read_text(encoding="utf-8")
    query = re.search(r"Where is traffic slowest.*?```sql\n(.*?)```", manual, re.DOTALL)[1]
    with duckdb.connect() as db:
        roads = db.register("assignments", pd.concat(tracks)).sql(query).df()
    assert set(roads["lat"]) == {40.0}
    assert roads.groupby("hour")["share"].max().to_dict() == {8: 0.17, 14: 1.0}
