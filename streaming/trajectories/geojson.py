"""A stored run's clusters as GeoJSON."""

import json
from pathlib import Path

from chameleon.runtime.files import written_whole
from streaming.trajectories.stored import StoredRun


def write_geojson(run: StoredRun, path: str | Path) -> None:
    """Write a point for each cluster in each window; points need no cutting at 180°."""
    times = {
        window.window_id: {
            "start_time": f"{window.start_time.isoformat()}Z",
            "end_time": f"{window.end_time.isoformat()}Z",
        }
        for window in run.windows.itertuples()
    }
    clusters = run.rows("clusters").select("* EXCLUDE (east)").order("window_id, cluster_id")
    with written_whole(path) as file:
        file.write(b'{"type": "FeatureCollection", "features": [')
        separator = "\n"
        for batch in clusters.to_arrow_reader(10_000):
            for row in batch.to_pylist():
                place = [round(row.pop("lon"), 6), round(row.pop("lat"), 6)]
                feature = {
                    "type": "Feature",
                    "geometry": {"type": "Point", "coordinates": place},
                    "properties": row | times[row["window_id"]],
                }
                file.write((separator + json.dumps(feature, allow_nan=False)).encode())
                separator = ",\n"
        file.write(b"\n]}\n")
