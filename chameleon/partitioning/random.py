"""A random bisection, which leaves all the work to the refiner."""

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.partitioning.sweep import sweep_cut
from chameleon.runtime.arrays import Ints
from chameleon.stages import Level


def random_split(
    graph: Graph, levels: list[Level], heaviest: float, rng: np.random.Generator
) -> Ints:
    """Two random halves of the coarsest graph, as equal in weight as their order allows."""
    coarsest = levels[-1].graph if levels else graph
    return sweep_cut(coarsest, rng.permutation(coarsest.n_vertices), heaviest=0.0)
