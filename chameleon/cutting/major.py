"""A cut that does not count tiny groups as clusters."""

from dataclasses import dataclass

import numpy as np

from chameleon.cutting.branches import branches_of, spread
from chameleon.cutting.first_jump import FirstJumpCut
from chameleon.cutting.height import likeliest_count
from chameleon.graph.structure import Graph
from chameleon.refinement.greedy import Greedy
from chameleon.runtime.arrays import Ints
from chameleon.runtime.parameters import check_range
from chameleon.stages import Tree


@dataclass(frozen=True)
class MajorCut:
    """Undoes the last merges of two sizeable clusters, then moves border points.

    The tiny groups that were merged in later go, vertex by vertex, to the nearest cluster.

    Parameters
    ----------
    min_share : float
        The least that a sizeable cluster weighs, as a share of the mean cluster. It is lowered
        if the count cannot be reached otherwise.
    passes : int
        How often border vertices may move to the cluster that they are most tied to.
    first_jump : bool
        Whether a missing count starts from `FirstJumpCut`'s, rather than from `HeightCut`'s.
    """

    min_share: float = 0.25
    passes: int = 5
    first_jump: bool = False

    def __post_init__(self) -> None:
        check_range("min_share", self.min_share, 0, 1)
        check_range("passes", self.passes, 0, np.inf)

    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        branches = branches_of(tree.linkage, np.bincount(tree.parts, graph.vertex_weights))
        count = n_clusters or (FirstJumpCut().count if self.first_jump else likeliest_count)(tree)
        lighter, least = branches.lighter, self.min_share / count
        if n_clusters is None:
            count = 1 + int((lighter[::-1][: count - 1] >= least).sum())
        if count == 1:
            return np.zeros(graph.n_vertices, np.int32)
        is_sizeable = lighter >= min(least, np.sort(lighter)[1 - count])
        cores = branches.cores(branches.to_undo(is_sizeable, count))  # of equals, the last
        return Greedy(self.passes).refine(graph, spread(graph.csr, cores[tree.parts]), np.inf)
