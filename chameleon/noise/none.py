"""No noise: every vertex keeps its cluster."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Ints, Mask


@dataclass(frozen=True)
class NoNoise:
    """Marks nothing."""

    def find_noise(self, graph: Graph, labels: Ints) -> Mask:
        return np.zeros(graph.n_vertices, bool)
