"""The default partitioning: the groups that coarsening found are the parts."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.partitioning.multilevel import multilevel
from chameleon.runtime.arrays import Ints
from chameleon.runtime.parameters import check_range
from chameleon.stages import Coarsener, Refiner


@dataclass(frozen=True)
class CoarsestGroups:
    """Makes each vertex of the coarsest graph a part, and refines the parts while uncoarsening.

    Parameters
    ----------
    refine_up_to : float
        Levels at which the parts average more vertices than this are not refined: they cost the
        most, and moving single vertices no longer changes such parts.
    """

    refine_up_to: float = 30

    def __post_init__(self) -> None:
        check_range("refine_up_to", self.refine_up_to, 0, np.inf)

    def partition(
        self,
        graph: Graph,
        fewest: int,
        coarsener: Coarsener,
        refiner: Refiner,
        rng: np.random.Generator,
    ) -> Ints:
        levels = coarsener.coarsen(graph, fewest, rng)
        graphs = [graph, *(level.graph for level in levels)]
        skipped = sum(
            each.n_vertices > self.refine_up_to * graphs[-1].n_vertices for each in graphs[:-1]
        )
        parts = multilevel(graphs[skipped], levels[skipped:], _one_part_each, refiner, np.inf)
        for level in reversed(levels[:skipped]):
            parts = parts[level.groups]
        return parts


def _one_part_each(graph: Graph) -> Ints:
    return np.arange(graph.n_vertices, dtype=np.int32)
