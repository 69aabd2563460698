"""Seconds to fit, beside Lumbermark and Genie, on inputs of many kinds.

usage: python -m paper.experiments.speed [CASE]...

All use every core, warm, in turn in one process; the best of three runs counts. A run of all cases
rewrites paper/results/speed.csv.
"""

import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from genieclust import Genie
from lumbermark import Lumbermark
from sklearn.datasets import make_blobs

from chameleon import Chameleon
from chameleon.arrays import Floats
from chameleon.datasets import generate, load_public
from paper.experiments.taxis import unpacked

RESULTS = Path(__file__).parents[1] / "results" / "speed.csv"
N = 200_000


class Case(NamedTuple):
    make: Callable[[], Floats]
    n_clusters: int = 10
    metric: str = "euclidean"


def blobs(n_rows: int, n_columns: int) -> Floats:
    return make_blobs(n_rows, n_columns, centers=10, center_box=(-30, 30), random_state=1)[0]


def uniform(n_columns: int, n_rows: int = N) -> Floats:
    return np.random.default_rng(0).random((n_rows, n_columns))


def public(name: str) -> Floats:
    return load_public(name)[0]


@cache
def taxis() -> Floats:
    """Latitudes and longitudes from T-Drive (Microsoft Research), in radians."""
    with TemporaryDirectory() as scratch:
        files = sorted(unpacked(Path(scratch)).rglob("*.txt"))[:200]
        lines = [line for file in files for line in file.read_text("ascii").splitlines()]
    return np.radians(np.loadtxt(lines[:N], delimiter=",", usecols=(3, 2)))


def on_sphere(angles: Floats) -> Floats:
    (cos_lat, cos_lon), (sin_lat, sin_lon) = np.cos(angles.T), np.sin(angles.T)
    return np.column_stack([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])


SIZES = [(10_000, 2), (100_000, 2), (1_000_000, 2), (300_000, 3), (100_000, 10), (20_000, 64)]
CASES = {
    **{f"blobs {n} x {d}": Case(partial(blobs, n, d)) for n, d in SIZES},
    "uniform": Case(partial(uniform, 2)),
    "uniform, 5 columns": Case(partial(uniform, 5)),
    "spirals": Case(lambda: generate("spirals", N, seed=10**6)[0], 3),
    "line": Case(lambda: uniform(1) * [1, 2]),
    "heavy duplicates": Case(lambda: np.round(blobs(N, 2), 1)),
    "integer grid": Case(lambda: np.indices((450, 450)).reshape(2, -1).T.astype(float)),
    "sorted rows": Case(lambda: np.array(sorted(blobs(N, 2).tolist()))),
    "very uneven density": Case(lambda: (uniform(2) - 0.5) * np.exp(12 * uniform(3)[:, 2:])),
    "birch1": Case(partial(public, "sipu/birch1"), 100),
    "birch2": Case(partial(public, "sipu/birch2"), 100),
    "worms_2": Case(partial(public, "sipu/worms_2"), 35),
    "taxi GPS": Case(taxis),
    "haversine": Case(taxis, metric="haversine"),
    "float32": Case(lambda: blobs(N, 3).astype(np.float32)),
    "manhattan": Case(partial(blobs, 20_000, 3), metric="manhattan"),
    "cosine": Case(partial(blobs, 20_000, 16), metric="cosine"),
}


def seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def measure(name: str, case: Case) -> dict[str, Any]:
    points, methods = case.make(), (Chameleon, Lumbermark, Genie)
    best = np.full(len(methods), np.inf)
    # The peers have no haversine; chords of the sphere give them the same neighbours.
    for_peers = (
        (on_sphere(points), "euclidean") if case.metric == "haversine" else (points, case.metric)
    )
    inputs = [(points, case.metric), for_peers, for_peers]
    for _ in range(3):
        # New models each time: the peers keep their spanning tree when refitted to the same rows.
        models = [
            method(n_clusters=case.n_clusters, metric=metric)
            for method, (_, metric) in zip(methods, inputs, strict=True)
        ]
        best = np.minimum(
            best,
            [
                seconds(partial(model.fit, rows))
                for model, (rows, _) in zip(models, inputs, strict=True)
            ],
        )
    row = {"case": name, "rows": len(points), "columns": points.shape[1]}
    row |= {method.__name__: round(value, 4) for method, value in zip(methods, best, strict=True)}
    row["ratio"] = round(best[1:].min() / best[0], 2)
    row["predict"] = round(seconds(partial(models[0].predict, points)), 4)
    print(*row.values(), {k: round(v, 3) for k, v in models[0].timings_.items()}, flush=True)
    return row


if __name__ == "__main__":
    table = pd.DataFrame([measure(name, CASES[name]) for name in sys.argv[1:] or CASES])
    if not sys.argv[1:]:
        table.to_csv(RESULTS, index=False)
