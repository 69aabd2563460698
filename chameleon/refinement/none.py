"""The refinement that does nothing, for ablations."""

from dataclasses import dataclass

from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Ints


@dataclass(frozen=True)
class NoRefinement:
    """Leaves the parts as they are."""

    def refine(self, graph: Graph, parts: Ints, heaviest: float) -> Ints:
        return parts
