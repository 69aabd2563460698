"""Mean ARI of the default, of its ablations and of its best peers, on public and generated sets.

usage: python -m paper.experiments.quality

Writes every set's scores to paper/results/quality.csv, and prints the means.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from genieclust import Genie
from lumbermark import Lumbermark
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

from chameleon import cluster
from chameleon.arrays import Floats, Ints
from chameleon.cutting.polished import PolishedCut
from chameleon.datasets import generate, public_suite, sample_problem
from chameleon.graph import UnionGraph
from chameleon.merging.fitted import FittedScore
from chameleon.metrics import ari, best_ari, cluster_count

RESULTS = Path(__file__).parents[1] / "results"
HELD_OUT = range(2_000_000, 2_000_300)
Method = Callable[..., Ints]  # (points, count or None, noise=...) -> labels


def hdbscan(points: Floats, count: None, noise: bool = False) -> Ints:
    size = max(5, len(points) // 50)
    return HDBSCAN(min_cluster_size=size, min_samples=5, copy=True).fit_predict(points)


def peer(method: Any) -> Method:
    return lambda points, count: (
        method(n_clusters=count).fit_predict(points) if count > 1 else np.zeros(len(points), int)
    )


EVERY_MODE = ("given", "auto", "noise")
METHODS: dict[str, tuple[Method, tuple[str, ...]]] = {
    "default": (cluster, EVERY_MODE),
    "no mixture": (partial(cluster, cutting=PolishedCut(mixture=False)), EVERY_MODE),
    "no size weight": (partial(cluster, merging=FittedScore(size_weight=0)), EVERY_MODE),
    "unweighted edges": (partial(cluster, graph=UnionGraph(weights="unweighted")), EVERY_MODE),
    "no refinement": (partial(cluster, refinement="none"), EVERY_MODE),
    "Lumbermark": (peer(Lumbermark), ("given",)),
    "Genie": (peer(Genie), ("given",)),
    "HDBSCAN": (hdbscan, ("auto", "noise")),
}


def score(method: Method, mode: str, points: Floats, references: Any) -> float:
    """The best over the references. Under "noise", it is one more class; NaN if there is none."""
    if mode == "given":
        return max(ari(y, method(points, cluster_count(y))) for y in references)
    if mode == "auto":
        return best_ari(references, method(points, None))
    if not (noisy := [y for y in references if (y < 0).any()]):
        return np.nan
    labels = method(points, None, noise=True)
    return max(adjusted_rand_score(y, labels) for y in noisy)


def scores() -> pd.DataFrame:
    sets = {("public", name): (s.points, s.references) for name, s in public_suite().items()}
    for seed in HELD_OUT:
        family, points, truth = sample_problem(seed)
        sets["generated", f"{family} {seed}"] = (points, [truth])
    rows = [
        {"suite": suite, "set": name, "mode": mode}
        | {
            label: score(method, mode, *data)
            for label, (method, modes) in METHODS.items()
            if mode in modes
        }
        for (suite, name), data in sets.items()
        for mode in EVERY_MODE
    ]
    return pd.DataFrame(rows).dropna(subset="default")


def density() -> pd.DataFrame:
    """With nothing given: how often one cluster stays one, and ARI, as sampling gets denser."""
    rows = []
    for n_rows in (2000, 200_000):
        row: dict[str, float] = {"rows": n_rows}
        for family in ("one_blob", "one_shape"):
            samples = (generate(family, n_rows, seed=seed)[0] for seed in HELD_OUT[:30])
            row[family] = float(
                np.mean([cluster(X).max() == 0 for X in samples if X.shape[1] <= 6])
            )
        problems = (sample_problem(seed, n_rows)[1:] for seed in HELD_OUT[:100])
        row["ARI"] = float(np.mean([ari(y, cluster(X)) for X, y in problems if X.shape[1] <= 3]))
        rows.append(row)
    return pd.DataFrame(rows)


if __name__ == "__main__":
    table = scores().round(3)
    table.to_csv(RESULTS / "quality.csv", index=False)
    print(table.drop(columns="set").groupby(["suite", "mode"]).mean().round(3).T.to_string())
    table = density().round(3)
    table.to_csv(RESULTS / "quality_density.csv", index=False)
    print(table.to_string(index=False))
