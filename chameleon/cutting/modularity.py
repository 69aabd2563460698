"""The cut for graphs that do not come from points."""

from dataclasses import dataclass

import numpy as np

from chameleon.cutting.height import HeightCut
from chameleon.cutting.major import MajorCut
from chameleon.graph.modularity import raise_modularity, volumes_of
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Ints
from chameleon.runtime.parameters import check_range
from chameleon.stages import Tree


@dataclass(frozen=True)
class ModularityCut:
    """Cuts the tree, then moves single vertices while modularity rises.

    Parameters
    ----------
    min_share : float
        With a count, a group under this share of the mean cluster does not count, as in `MajorCut`.
    """

    min_share: float = 0.1

    def __post_init__(self) -> None:
        check_range("min_share", self.min_share, 0, 1)

    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        first = MajorCut(self.min_share, passes=0) if n_clusters else HeightCut()
        labels, order = first.cut(graph, tree, n_clusters), np.arange(graph.n_vertices)
        return raise_modularity(graph, volumes_of(graph), labels, order, n_clusters or 1)
