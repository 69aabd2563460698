"""A tracked cluster's activity, from a database of traces."""

from pathlib import Path

import pandas as pd

from streaming.forecast.comparison import MOST_STEPS
from streaming.trajectories.stored import read_database


def busiest_clusters(db: str | Path, count: int) -> list[int]:
    """The ids of the clusters with the most vehicles, summed over all windows."""
    with read_database(db) as connection:
        rows = connection.execute(
            "SELECT cluster_id FROM clusters WHERE cluster_id >= 0"
            " GROUP BY 1 ORDER BY sum(n_vehicles) DESC, 1 LIMIT ?",
            [count],
        ).fetchall()
    return [row[0] for row in rows]


def cluster_activity(db: str | Path, cluster_id: int | None = None) -> pd.Series:
    """A cluster's vehicles in every window from its first to its last.

    Parameters
    ----------
    db : str or Path
        A database from `run_traces`.
    cluster_id : int, optional
        By default the busiest cluster.

    Returns
    -------
    Series
        By each window's start. Windows in which the cluster has no vehicle count as zero.
    """
    if cluster_id is None:
        cluster_id = next(iter(busiest_clusters(db, 1)), 0)
    with read_database(db) as connection:
        rows = connection.execute(
            "SELECT start_time, end_time, clusters.n_vehicles FROM clusters"
            " JOIN windows USING (window_id) WHERE cluster_id = ? ORDER BY 1",
            [cluster_id],
        ).df()
    if rows.empty:
        raise ValueError(f"{db} has no cluster {cluster_id}")
    step = rows["end_time"].iloc[0] - rows["start_time"].iloc[0]
    if (steps := (rows["end_time"].iloc[-1] - rows["start_time"].iloc[0]) // step) > MOST_STEPS:
        raise ValueError(
            f"cluster {cluster_id} spans {steps:,} windows, over the limit of {MOST_STEPS:,}; "
            "run traces with a longer --window"
        )
    vehicles = rows.set_index("start_time")["n_vehicles"].asfreq(step, fill_value=0)
    return vehicles.rename(f"vehicles in cluster {cluster_id}").rename_axis(None)
