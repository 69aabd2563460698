"""The balance limit of a bisection, and the repair of one that breaks it."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.partitioning.growing import grown_from
from chameleon.runtime.arrays import Ints
from chameleon.stages import Refiner


def check_smallest_side(smallest_side: float) -> None:
    if not 0 <= smallest_side <= 0.5:
        raise ValueError(f"smallest_side must be from 0 to 0.5; got {smallest_side!r}")


@dataclass(frozen=True)
class Balancing:
    """Brings two sides within the weight limit before it hands them to `refiner`."""

    refiner: Refiner

    def refine(self, graph: Graph, parts: Ints, heaviest: float) -> Ints:
        loads = np.bincount(parts, graph.vertex_weights, minlength=2).tolist()
        # Whole vertices cannot always be shared out more evenly than this.
        heaviest = max(heaviest, (sum(loads) + float(graph.vertex_weights.max())) / 2)
        if max(loads) > heaviest or min(loads) == 0:
            lighter = np.flatnonzero(parts == np.argmin(loads)).astype(np.int32)
            parts = grown_from(graph, lighter[np.newaxis], heaviest)
        return _checked(self.refiner.refine(graph, parts, heaviest), graph)


def _checked(sides: Ints, graph: Graph) -> Ints:
    """Kernels do not check bounds, and an empty side would be bisected for ever."""
    sides = np.asarray(sides)
    if sides.shape != (graph.n_vertices,) or sides.min() != 0 or sides.max() != 1:
        raise ValueError("refinement must return 0 or 1 for each vertex, and leave neither empty")
    return sides.astype(np.int32, copy=False)
