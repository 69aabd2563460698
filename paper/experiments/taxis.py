"""The taxi study's three summaries (Kontonis, 2017), each under three macro steps.

    python -m paper.experiments.taxis [FOLDER]

Reads the unpacked FOLDER, or $CHAMELEON_DATA/tdrive/*.tar.xz. The data is Microsoft Research's
T-Drive (Yuan et al., ACM SIGSPATIAL 2010 and KDD 2011). It has no labels: purity and Rand are
measured against the 5 km map square of each fix, so they reward compact clusters, not true ones.
"""

import os
import sys
import tarfile
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd
from threadpoolctl import threadpool_limits

from chameleon import Chameleon
from streaming import CluStream, DenStream, Reachability, WeightedKMeans
from streaming.trajectories import read_traces, run_traces
from streaming.trajectories.reading import Traces

RESULTS = Path(__file__).parents[1] / "results" / "taxis.csv"
BEIJING = (115.4, 39.4, 117.6, 41.1)
HOURS = ("2008-02-04 08:", "2008-02-04 09:")  # a Monday morning: 24 windows
WARM_UP = 6  # windows that are learned but not scored
SUMMARIES: dict[str, Any] = {
    "DenStream Euclidean": DenStream(epsilon=200.0, half_life=900.0),
    "DenStream Manhattan": DenStream(epsilon=200.0, half_life=900.0, metric="manhattan"),
    "CluStream": CluStream(max_micro_clusters=150, radius_factor=2.0),
}
MACRO_STEPS = {
    "Chameleon": Chameleon(),
    "Chameleon, 5": Chameleon(n_clusters=5),  # the scores depend on the count: match k-means's
    "WeightedKMeans, 5": WeightedKMeans(5),
    "Chameleon, 20, noise": Chameleon(n_clusters=20, noise=True),
    "Reachability": Reachability(),
}


def stretch(folder: Path) -> str:
    """The lines of T-Drive that fall within `HOURS`."""
    lines = (
        line for file in sorted(folder.rglob("*.txt")) for line in file.read_text().split("\n")
    )
    return "\n".join(line for line in lines if line.partition(",")[2].startswith(HOURS))


def unpacked(scratch: Path) -> Path:
    root = os.environ.get("CHAMELEON_DATA")
    archives = sorted(Path(root, "tdrive").glob("*.tar.xz")) if root else []
    if not archives:
        sys.exit("name T-Drive's folder, or set CHAMELEON_DATA to one that holds tdrive/*.tar.xz")
    for path in archives:
        with tarfile.open(path) as archive:
            archive.extractall(scratch, filter="data")
    return scratch


def measure(traces: Traces, summary: str, macro: str, database: Path) -> dict[str, Any]:
    model = SUMMARIES[summary].set_params(macro=MACRO_STEPS[macro])
    run_traces(traces, database, model, overwrite=True)
    with duckdb.connect(database, read_only=True) as db:
        means = db.sql(
            f"""SELECT n_clusters, noise, purity, rand, ari, silhouette, ssq / 1e6 AS ssq_km2
            FROM windows JOIN (
                SELECT window_id, avg((cluster_id < 0)::INT) AS noise FROM assignments GROUP BY ALL
            ) USING (window_id) WHERE window_id >= {WARM_UP}"""
        ).df()
    return {"summary": summary, "macro": macro, **means.mean().round(3)}


def main() -> None:
    # On so few rows, k-means's threads cost more than they save.
    with TemporaryDirectory() as name, threadpool_limits(1):
        scratch = Path(name)
        folder = Path(sys.argv[1]) if sys.argv[1:] else unpacked(scratch)
        (scratch / "stretch.csv").write_text(stretch(folder))
        with read_traces(scratch / "stretch.csv", bounds=BEIJING) as traces:
            print(traces.describe_counts(), flush=True)
            table = pd.DataFrame(
                measure(traces, summary, macro, scratch / "run.duckdb")
                for summary, macro in product(SUMMARIES, MACRO_STEPS)
            )
    print(table.to_string(index=False), "Data: T-Drive, Microsoft Research", sep="\n")
    table.assign(data="T-Drive (Microsoft Research)").to_csv(RESULTS, index=False)


if __name__ == "__main__":
    main()
