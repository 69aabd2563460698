"""Tells background and outliers from the members of clusters, by local density."""

from dataclasses import dataclass

import numpy as np

from chameleon.fitted.network import Features
from chameleon.graph.structure import Graph
from chameleon.recipe import FollowsRecipe
from chameleon.runtime.arrays import Ints, Mask

_QUANTILE_SAMPLE = 50_000
# Where weights are as uneven as a stream summary's, every cluster has a light rim.
_UNEVEN, _CAUTION_IF_WEIGHTED = 0.5, 2.0  # a deviation of log weights, and log odds


@dataclass(frozen=True)
class FittedNoise(FollowsRecipe):
    """Marks the vertices that a small network holds more likely noise than not."""

    def find_noise(self, graph: Graph, labels: Ints) -> Mask:
        masses = np.bincount(labels, graph.vertex_weights)
        is_light = masses < self.followed.constants.least_share * masses.mean()
        is_lone = (is_light & (np.bincount(labels) == 1))[labels]
        if graph.n_vertices < 3:
            return is_lone
        caution = _CAUTION_IF_WEIGHTED if graph.known_geometry().unevenness > _UNEVEN else 0
        is_noise = self.followed.networks["noise"].log_odds(noise_features(graph, labels)) > caution
        if 2 * len(islanders := graph.known_geometry().islanders) > graph.n_vertices:
            is_noise[islanders] = False  # such tiny groups are then the rule
        return is_noise | is_lone


def noise_features(graph: Graph, labels: Ints) -> Features:
    """Each vertex's density against its surroundings, its cluster and the sparsest of the data."""
    geometry, masses = graph.known_geometry(), graph.vertex_weights
    unit = np.float32(geometry.density_unit)
    density = unit * geometry.log_density
    density -= np.average(density, weights=masses)
    ties = graph.to_scipy()
    volume = ties @ np.ones_like(density)
    nearby = ties @ density / volume
    around = ties @ nearby / volume

    cluster_masses = np.bincount(labels, masses)
    mean = np.bincount(labels, masses * density) / cluster_masses
    offset = density - mean[labels].astype(np.float32)
    squares = masses * offset**2
    spread_above = np.sqrt(np.bincount(labels, squares * (offset > 0)) / cluster_masses)
    spread_below = np.sqrt(np.bincount(labels, squares * (offset < 0)) / cluster_masses)
    sparsest, sparse = np.quantile(density[:: 1 + len(density) // _QUANTILE_SAMPLE], [0.01, 0.05])

    of_cluster = {
        "cluster_density": mean,
        "spread_above": spread_above,
        "spread_below": spread_below,
        "cluster_size": np.log(np.bincount(labels)),
        "cluster_share": np.log(cluster_masses / masses.sum()),
    }
    return {
        "above_cluster": offset,
        "rise_to_neighbors": nearby - density,
        "rise_beyond": around - nearby,
        "above_sparsest": density - sparsest,
        "volume": volume / geometry.n_neighbors,
        "degree": np.diff(graph.indptr) / geometry.n_neighbors,
        **{name: values.astype(np.float32)[labels] for name, values in of_cluster.items()},
        "sparse_tail": sparse - sparsest,
        "density_unit": unit,
        "unevenness": geometry.unevenness,
        "neighbors": np.log(geometry.n_neighbors),
    }
