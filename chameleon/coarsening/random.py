"""Random matching (RM)."""

from dataclasses import dataclass

import numpy as np

from chameleon.coarsening.matching import Matching
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats


@dataclass(frozen=True)
class RandomMatching(Matching):
    """Pairs along any free edge, whatever its weight.

    Parameters
    ----------
    n_groups : int
        Coarsening stops near this many vertices, and never goes below it.
    """

    def preferences(self, graph: Graph, rng: np.random.Generator) -> Floats:
        return rng.random(len(graph.weights), np.float32)
