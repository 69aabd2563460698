"""Multilevel bisection: coarsen, split the coarsest graph, and refine on the way back."""

import numpy as np

from chameleon.coarsening.heavy_edge import HeavyEdgeMatching
from chameleon.graph.structure import Graph
from chameleon.partitioning.balance import Balancing, check_smallest_side
from chameleon.partitioning.geometric import geometric_split
from chameleon.partitioning.growing import growing_split
from chameleon.partitioning.multilevel import multilevel
from chameleon.partitioning.random import random_split
from chameleon.partitioning.spectral import spectral_split
from chameleon.refinement.fiduccia_mattheyses import FiducciaMattheyses
from chameleon.runtime.arrays import Ints
from chameleon.runtime.parameters import check_choice
from chameleon.stages import Coarsener, Refiner

INITIAL_SPLITS = {
    "growing": growing_split,
    "geometric": geometric_split,
    "spectral": spectral_split,
    "random": random_split,
}
_HEAVY_EDGE, _BOUNDARY_FM = HeavyEdgeMatching(), FiducciaMattheyses(boundary=True)
_FEWEST_COARSE_VERTICES = 16


def bisect(
    graph: Graph,
    rng: np.random.Generator,
    initial: str = "growing",
    coarsener: Coarsener = _HEAVY_EDGE,
    refiner: Refiner = _BOUNDARY_FM,
    smallest_side: float = 0.25,
) -> Ints:
    """Return each vertex's side, 0 or 1, of a low cut. A lone vertex is on side 0.

    Parameters
    ----------
    initial : {"growing", "geometric", "spectral", "random"}
        How the coarsest graph is split.
    coarsener : Coarsener
        By default heavy-edge matching.
    refiner : Refiner
        By default Fiduccia-Mattheyses from the boundary.
    smallest_side : float
        Each side has at least this share of the vertex weight or, if that is less, half of what the
        vertices other than the heaviest weigh.

    Returns
    -------
    ndarray of shape (n_vertices,)
        With two or more vertices, neither side is empty.
    """
    check_choice("initial", initial, INITIAL_SPLITS)
    check_smallest_side(smallest_side)
    if graph.n_vertices < 2:
        return np.zeros(graph.n_vertices, np.int32)
    heaviest = (1 - smallest_side) * float(graph.vertex_weights.sum())
    levels = coarsener.coarsen(graph, min(_FEWEST_COARSE_VERTICES, graph.n_vertices), rng)
    sides = INITIAL_SPLITS[initial](graph, levels, heaviest, rng)
    return multilevel(graph, levels, lambda _: sides, Balancing(refiner), heaviest)
