"""Chameleon beside Leiden and Infomap, on real networks with known groups."""

import random
from collections.abc import Iterator
from functools import partial
from typing import Any

import networkx
import numpy as np
from scipy import sparse

from chameleon import cluster
from chameleon.experiments import Experiment, grid
from chameleon.metrics import ari, cluster_count
from chameleon.runtime.arrays import Ints
from paper.experiments import sources
from paper.experiments.real import leiden, leiden_at_count

GENERATED = "generated"
RESOLUTIONS = (0.5, 1)


def networks(quick: bool) -> Experiment:
    paths = [] if quick else sorted(sources.located("networks", "*.npz").parent.glob("*.npz"))
    return Experiment(score_network, grid(problem=[path.stem for path in paths] or GENERATED))


def network(name: str) -> tuple[sparse.coo_array, Ints]:
    """Each edge once, and the groups from 0."""
    if name == GENERATED:
        ring = networkx.to_scipy_sparse_array(networkx.ring_of_cliques(8, 6))
        return sparse.triu(ring).tocoo(), np.arange(48) // 6
    stored = np.load(sources.located("networks", f"{name}.npz"))
    edges, truth = stored["edges"], stored["y"].astype(int) - 1
    weights = stored.get("weights", np.ones(len(edges))).astype(float)
    return sparse.coo_array((weights, tuple(edges.T)), (len(truth),) * 2), truth


def score_network(problem: str) -> Iterator[dict[str, Any]]:
    import igraph

    ties, truth = network(problem)
    count, at = cluster_count(truth), partial(leiden, ties)
    random.seed(0)
    other = igraph.Graph(len(truth), np.column_stack([ties.row, ties.col]))
    found = {
        ("Chameleon", "given"): cluster(ties, count, metric="adjacency"),
        ("Chameleon", "auto"): cluster(ties, metric="adjacency"),
        ("Leiden", "given"): leiden_at_count(at, count, least_share=0.1),
        **{(f"Leiden, resolution {each}", "auto"): at(each) for each in RESOLUTIONS},
        ("Infomap", "auto"): other.community_infomap(ties.data.tolist(), trials=1).membership,
    }
    for (method, mode), labels in found.items():
        yield {"method": method, "mode": mode, "ari": ari(truth, labels)}


EXPERIMENTS = (networks,)
