"""No coarsening: later stages work on the graph itself."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.stages import Level


@dataclass(frozen=True)
class NoCoarsening:
    """Makes no levels."""

    def coarsen(self, graph: Graph, fewest: int, rng: np.random.Generator) -> list[Level]:
        return []
