"""Labelled streams of three kinds, each scaled by its first window alone."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from chameleon.runtime.arrays import Floats, Ints
from paper.experiments import sources
from streaming.generators import generate_stream

WINDOW, LENGTH = 1000, 10_000
_KDD = "streams/kddcup.data_10_percent.gz"
KINDS = {
    "drifting": (
        *(f"souza/{name}" for name in ("1CDT", "4CR", "5CVT", "UG_2C_2D", "GEARS_2C_2D")),
        *("ufscar/RBF3", "generated/births_deaths", "generated/merges_splits"),
    ),
    "non-convex": (
        *(f"other/chameleon_{name}" for name in ("t4_8k", "t7_10k", "t8_8k")),
        *(
            "wut/circles",
            "wut/labirynth",
            "wut/trapped_lovers",
            "generated/shapes",
            "generated/mixed",
        ),
    ),
    "real": ("kdd/cup99", "uci/statlog", "uci/wdbc", "uci/yeast"),
}


def stream_files() -> list[Path]:
    """What the public streams are read from. Fails if any is missing."""
    sources.problem_names(quick=False)
    return [sources.located(place) for place in ("streams/souza", "streams/ufscar", _KDD)]


@cache
def stream(name: str) -> tuple[Floats, Ints]:
    points, labels = (part[:LENGTH] for part in _unscaled(name))
    first = points[:WINDOW]
    return (points - first.mean(axis=0)) / np.sqrt(first.var(axis=0).sum()), labels


def _unscaled(name: str) -> tuple[Floats, Ints]:
    source, _, title = name.partition("/")
    if source == "generated":
        # At full speed a shape moves by its own width within a window, and nothing can follow it.
        return generate_stream(title, LENGTH, speed=0.25, seed=sources.HELD_OUT[0])
    if source == "souza":
        table = pd.read_csv(sources.located("streams/souza", f"{title}.txt.xz"), header=None)
    elif source == "ufscar":
        table = pd.read_csv(sources.located("streams/ufscar", f"{title}*.csv.xz"))
    elif source == "kdd":
        table = _connections()
    else:
        return _replayed(name)
    return table.iloc[:, :-1].to_numpy(float), pd.factorize(table.iloc[:, -1])[0]


def kdd_table() -> pd.DataFrame:
    return pd.read_csv(sources.located(_KDD), header=None)


def _connections() -> pd.DataFrame:
    """Distinct connections, thinned evenly so that a window meets several kinds of attack."""
    table = kdd_table().drop_duplicates()
    table = table.iloc[:: len(table) // LENGTH]
    return np.log1p(table.select_dtypes("number")).assign(label=table.iloc[:, -1])


def _replayed(name: str) -> tuple[Floats, Ints]:
    """A public set in random order, over and over."""
    points, (labels, *_) = sources.problem(name)
    rng, rounds = np.random.default_rng(0), -(-LENGTH // len(points))
    order = np.concatenate([rng.permutation(len(points)) for _ in range(rounds)])
    return points[order], labels[order]
