"""The default partitioning: the groups that coarsening found are the parts."""

from dataclasses import dataclass

import numpy as np

from chameleon.arrays import Ints
from chameleon.graph.structure import Graph
from chameleon.partitioning.multilevel import multilevel
from chameleon.stages import Coarsener, Refiner


@dataclass(frozen=True)
class CoarsestGroups:
    """Makes each vertex of the coarsest graph a part, and refines the parts while uncoarsening."""

    def partition(
        self,
        graph: Graph,
        fewest: int,
        coarsener: Coarsener,
        refiner: Refiner,
        rng: np.random.Generator,
    ) -> Ints:
        levels = coarsener.coarsen(graph, fewest, rng)
        return multilevel(graph, levels, _one_part_each, refiner, heaviest=np.inf)


def _one_part_each(graph: Graph) -> Ints:
    return np.arange(graph.n_vertices, dtype=np.int32)
