"""Spectral bisection: a cut along the Fiedler vector of the graph's Laplacian."""

import numpy as np
from scipy import linalg, sparse

from chameleon.graph.structure import Graph
from chameleon.graph.subgraph import subgraph
from chameleon.partitioning.flood_fill import connected_pieces
from chameleon.partitioning.sweep import sweep_cut
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.blas import single_threaded_blas
from chameleon.stages import Level

MOST_VERTICES = 10_000  # in many dimensions the sparse factors fill in, and cost cubic time
_MOST_DENSE_VERTICES = 200
_INVERSE_ITERATIONS = 60
_FINEST_SHARE = 1e-9  # of the largest weight; smaller ones are raised to it, or rounding hides them


def spectral_split(
    graph: Graph, levels: list[Level], heaviest: float, rng: np.random.Generator
) -> Ints:
    """Order the coarsest graph by component, and its heaviest component by the Fiedler vector."""
    graph = levels[-1].graph if levels else graph
    components = connected_pieces(graph, np.zeros(graph.n_vertices, np.int32))
    in_main = components == np.bincount(components, graph.vertex_weights).argmax()
    main, others = np.flatnonzero(in_main), np.flatnonzero(~in_main)
    if len(main) > 2:
        with single_threaded_blas():
            main = main[np.argsort(fiedler_vector(subgraph(graph, main), rng), kind="stable")]
    others = others[np.argsort(components[others], kind="stable")]
    orders = [np.concatenate([others, main]), np.concatenate([main, others])]
    return sweep_cut(graph, np.array(orders), heaviest)


def fiedler_vector(graph: Graph, rng: np.random.Generator) -> Floats:
    """The second solution of L x = λ M x for a connected graph; M holds the vertex weights."""
    n = graph.n_vertices
    if n > MOST_VERTICES:
        raise ValueError(
            f"spectral bisection takes up to {MOST_VERTICES:,} connected vertices, and {n:,} are "
            "left after coarsening; use coarsening='heavy_edge', or partitioning='growing'"
        )
    weights, masses = _well_scaled(graph.weights), _well_scaled(graph.vertex_weights)
    rows = np.repeat(np.arange(n), np.diff(graph.indptr))
    degrees = np.bincount(rows, weights)
    if n <= _MOST_DENSE_VERTICES:
        laplacian = np.diag(degrees)
        laplacian[rows, graph.indices] = -weights
        return linalg.eigh(laplacian, np.diag(masses), subset_by_index=(1, 1))[1][:, 0]
    adjacency = sparse.csc_array((weights, graph.indices, graph.indptr), (n, n), copy=True)
    # The Laplacian is singular, so its diagonal is raised a little.
    factors = sparse.linalg.splu(
        sparse.csc_array(sparse.diags_array(degrees * (1 + _FINEST_SHARE)) - adjacency),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0.0,
        options={"SymmetricMode": True},
    )
    vector = rng.standard_normal(n)
    for _ in range(_INVERSE_ITERATIONS):
        vector = factors.solve(masses * (vector - np.average(vector, weights=masses)))
        vector /= np.abs(vector).max()
    return vector


def _well_scaled(weights: Floats) -> Floats:
    return np.maximum(weights.astype(np.float64) / weights.max(), _FINEST_SHARE)
