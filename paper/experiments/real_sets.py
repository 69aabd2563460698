"""The real labelled sets, and the folds in which each is left out of training."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from chameleon import datasets
from chameleon.cutting import PolishedCut
from chameleon.datasets import RealSet, generate, load_real
from chameleon.fitted.network import Network
from chameleon.graph.neighbor_count import QualityModel
from chameleon.merging import FittedScore
from chameleon.runtime.arrays import Floats, Mask

N_FOLDS = 5
GENERATED = "generated"  # stands in for a real set in a quick run, which needs no data
RARE_SHARE = 0.02
# For each fold, the models that were fitted without its sets.
LEFT_OUT = [Path(__file__).parents[1] / "left_out" / str(fold) for fold in range(N_FOLDS)]


@cache
def real_names() -> list[str]:
    """All of them, or an error that says how to get the first that is missing."""
    for name in (names := datasets.real_names()):
        real_set(name)
    return names


def fold_of(name: str) -> int:
    """Dealt in order of name, so that each fold holds every kind."""
    return datasets.real_names().index(name) % N_FOLDS


@cache
def real_set(name: str) -> RealSet:
    return RealSet(*generate("table", 2000), "euclidean") if name == GENERATED else load_real(name)


def with_a_rare_class(name: str, seed: int) -> tuple[Floats, Mask]:
    """The set with one class, drawn at random, thinned to 2% of the rest; and which rows it has."""
    (points, labels, _), rng = real_set(name), np.random.default_rng(seed)
    is_rare = labels == rng.choice(np.unique(labels[labels >= 0]))
    kept, wanted = ~is_rare, min(round(RARE_SHARE * (~is_rare).sum()), is_rare.sum())
    kept[rng.choice(np.flatnonzero(is_rare), wanted, replace=False)] = True
    return points[kept], is_rare[kept]


def options_without(name: str) -> dict[str, Any]:
    """The estimator's options for models that have not seen this set."""
    if name == GENERATED:
        return {}
    return stages_without(name) | {"n_neighbors": neighbors_without(name)}


def stages_without(name: str) -> dict[str, Any]:
    """The default stages, with the networks that were fitted without this set."""
    merging, mixture, boundaries = (
        Network.load(LEFT_OUT[fold_of(name)] / f"{network}.npz")
        for network in ("merging", "mixture", "boundaries")
    )
    cutting = PolishedCut(network=mixture, boundaries=boundaries)
    return {"merging": FittedScore(network=merging), "cutting": cutting}


def neighbors_without(name: str) -> QualityModel:
    return QualityModel.load(LEFT_OUT[fold_of(name)] / QualityModel.shipped_path().name)
