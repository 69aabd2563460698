"""Light-edge matching (LEM)."""

from dataclasses import dataclass

import numpy as np

from chameleon.coarsening.matching import Matching
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats


@dataclass(frozen=True)
class LightEdgeMatching(Matching):
    """Pairs along the lightest free edge, which keeps the coarse graphs heavily connected.

    Parameters
    ----------
    n_groups : int
        Coarsening stops near this many vertices, and never goes below it.
    """

    def preferences(self, graph: Graph, rng: np.random.Generator) -> Floats:
        return -graph.weights
