"""Time and memory on ten million points, and exact against approximate search on embeddings.

usage: python -m paper.experiments.scale [points] [embeddings]
"""

import resource
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from chameleon import Chameleon
from chameleon.arrays import Floats, Ints
from chameleon.metrics import ari
from paper.experiments.speed import blobs, seconds

RESULTS = Path(__file__).parents[1] / "results"


def points() -> pd.DataFrame:
    rows = []
    for n_rows in (1_000_000, 10_000_000):
        data = blobs(n_rows, 2)
        best = min(seconds(partial(Chameleon(10).fit, data)) for _ in range(3))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # Linux counts in KiB
        rows.append({"rows": n_rows, "seconds": best, "peak GiB": peak})
    return pd.DataFrame(rows)


def topics(n_rows: int, n_topics: int = 50, width: int = 384) -> tuple[Floats, Ints]:
    """Like text embeddings: topics of uneven size, each spread along a few axes of its own."""
    rng = np.random.default_rng(0)
    labels = rng.choice(n_topics, n_rows, p=rng.dirichlet(np.full(n_topics, 3)))
    vectors = 0.5 * rng.standard_normal((n_rows, width), np.float32) + rng.normal(0, 0.5, width)
    for topic in range(n_topics):
        members = np.flatnonzero(labels == topic)
        axes = rng.normal(0, 0.2, (16, width))
        vectors[members] += rng.normal(0, 0.4, width) + rng.normal(size=(len(members), 16)) @ axes
    return vectors.astype(np.float32), labels


def embeddings() -> pd.DataFrame:
    from evoc import EVoC

    vectors, truth = topics(200_000)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    methods = {
        "approximate": partial(Chameleon, metric="cosine", graph="approximate"),
        "evoc": partial(EVoC, random_state=0),
        "exact": partial(Chameleon, metric="cosine"),
    }
    rows = []
    for name, method in methods.items():
        method().fit(vectors[:6000])  # compiles
        taken = seconds(partial((model := method()).fit, vectors))
        rows.append({"method": name, "seconds": taken, "ARI": ari(truth, model.labels_)})
        print(rows[-1], flush=True)
    return pd.DataFrame(rows)


if __name__ == "__main__":
    experiments = {"points": points, "embeddings": embeddings}
    for name in sys.argv[1:] or experiments:
        table = experiments[name]().round(3)
        table.to_csv(RESULTS / f"scale_{name}.csv", index=False)
        print(table.to_string(index=False))
