"""Heavy-edge matching (HEM)."""

from dataclasses import dataclass

import numpy as np

from chameleon.coarsening.matching import Matching
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats


@dataclass(frozen=True)
class HeavyEdgeMatching(Matching):
    """Pairs along the heaviest free edge, which leaves the least weight for a cut to cross.

    Parameters
    ----------
    n_groups : int
        Coarsening stops near this many vertices, and never goes below it.
    """

    def preferences(self, graph: Graph, rng: np.random.Generator) -> Floats:
        return graph.weights
