"""Tells background and outliers from the members of clusters, by local density."""

import numpy as np

from chameleon.fitted.network import Network, log_odds_of_rows, shipped_network
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats, Ints, Mask

_QUANTILE_SAMPLE = 50_000


def find_noise(graph: Graph, labels: Ints, keep_all: bool, network: Network | None = None) -> Mask:
    """Mark the vertices that are more likely noise than not.

    A whole cluster can turn out to be noise, unless `keep_all` is set or no other is left.
    """
    if graph.n_vertices < 3:
        return np.zeros(graph.n_vertices, bool)
    odds = log_odds_of_rows(network or shipped_network("noise"), noise_features(graph, labels))
    noise = odds > 0
    emptied = np.bincount(labels, ~noise) == 0
    return noise & ~emptied[labels] if keep_all or emptied.all() else noise


def noise_features(graph: Graph, labels: Ints) -> Floats:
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

    of_cluster = (
        mean,
        spread_above,
        spread_below,
        np.log(np.bincount(labels)),
        np.log(cluster_masses / masses.sum()),
    )
    columns = (
        offset,
        nearby - density,
        around - nearby,
        density - sparsest,
        volume / geometry.n_neighbors,
        np.diff(graph.indptr) / geometry.n_neighbors,
        *(values.astype(np.float32)[labels] for values in of_cluster),
        sparse - sparsest,
        unit,
        geometry.unevenness,
        np.log(geometry.n_neighbors),
    )
    return np.stack(np.broadcast_arrays(*columns), axis=1, dtype=np.float32)
