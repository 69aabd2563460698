"""The multilevel scheme: split a coarse graph, then refine the split on the way back."""

from collections.abc import Callable

from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Ints
from chameleon.stages import Level, Refiner


def multilevel(
    graph: Graph,
    levels: list[Level],
    split: Callable[[Graph], Ints],
    refiner: Refiner,
    heaviest: float,
) -> Ints:
    """Split the coarsest level's graph, and carry the parts back to `graph`."""
    if not levels:
        return refiner.refine(graph, split(graph), heaviest)
    coarse_parts = multilevel(levels[0].graph, levels[1:], split, refiner, heaviest)
    return refiner.refine(graph, coarse_parts[levels[0].groups], heaviest)
