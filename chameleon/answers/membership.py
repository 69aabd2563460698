"""How sure each vertex's cluster is: from its edges and, where clusters touch, from its place."""

import numpy as np
from scipy import sparse

from chameleon.graph.search import build_index
from chameleon.graph.structure import Graph
from chameleon.graph.vertices import Vertices
from chameleon.runtime.arrays import Floats, Ints

_STEPS = 3
_COLUMNS, _RIVALS = 64, 3
_SHARPNESS = 4.0  # the power of the ratio of mean squared distances, to a rival and to its own
_TOUCHING = 0.003  # the share of a cluster's edge weight that leaves it, from which places count


def memberships(graph: Graph, labels: Ints, vertices: Vertices) -> Floats:
    """From 0 to 1. Noise has 0, and ties to it do not count."""
    if labels.max() < 1:
        return (labels >= 0).astype(np.float64)
    ties, own = graph.to_scipy(), np.repeat(labels, np.diff(graph.indptr))
    ties.data *= labels[graph.indices] >= 0
    inner = ties.copy()
    inner.data *= labels[graph.indices] == own
    staying, volumes = np.ones(len(labels), np.float32), ties @ np.ones(len(labels), np.float32)
    for _ in range(_STEPS):  # the chance that a random walk has not yet left the cluster
        staying = np.divide(inner @ staying, volumes, out=np.ones_like(volumes), where=volumes > 0)
    sure = np.sqrt(staying, dtype=np.float64)

    totals, kept = (np.bincount(labels + 1, each) for each in (volumes, inner.sum(axis=1)))
    touching = np.clip((1 - kept / np.maximum(totals, 1e-30)) / _TOUCHING, 0, 1)[labels + 1]
    if (positions := vertices.coordinates(_COLUMNS)) is not None:
        sure *= _nearer_than_rivals(positions, labels, graph.vertex_weights) ** touching
    return np.minimum(sure, 1) * (labels >= 0)


def _nearer_than_rivals(positions: Floats, labels: Ints, masses: Floats) -> Floats:
    """A half where a vertex is as far from its own cluster's members as from the next one's."""
    groups, masses = np.maximum(labels, 0), masses * (labels >= 0)
    shares = masses / np.bincount(groups, masses)[groups]
    centres = sparse.csr_array((shares, (groups, np.arange(len(groups))))) @ positions
    to_own = _squares(positions - centres[groups])
    spreads = np.bincount(groups, shares * to_own)
    index = build_index(centres)
    cluster_of = np.unique(index.vertex_of_row, return_index=True)[1]
    to_rival = np.full(len(groups), np.inf)
    for rivals in cluster_of[index.query(positions, min(_RIVALS, len(cluster_of))).indices.T]:
        squares = _squares(positions - centres[rivals]) + spreads[rivals]
        np.minimum(to_rival, squares, out=to_rival, where=rivals != groups)
    ratios = (to_own + spreads[groups]) / (to_rival + 1e-300)
    return 1 / (1 + np.minimum(ratios, 1e10) ** _SHARPNESS)


def _squares(offsets: Floats) -> Floats:
    return np.einsum("ij,ij->i", offsets, offsets)
