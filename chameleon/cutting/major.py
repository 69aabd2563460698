"""A cut that does not count tiny groups as clusters."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

from chameleon.cutting.first_jump import FirstJumpCut
from chameleon.cutting.height import likeliest_count
from chameleon.graph.groups import compact
from chameleon.graph.structure import Graph
from chameleon.refinement.greedy import Greedy
from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.runtime.kernels import kernel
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
        children = tree.linkage[:, :2].astype(np.int64)
        masses = np.r_[np.bincount(tree.parts, graph.vertex_weights), np.zeros(len(children))]
        _add_up(children, masses)
        lighter = masses[children].min(axis=1)
        count = n_clusters or (FirstJumpCut().count if self.first_jump else likeliest_count)(tree)
        least = self.min_share * masses[-1] / count
        if n_clusters is None:
            count = 1 + int((lighter[::-1][: count - 1] >= least).sum())
        if count == 1:
            return np.zeros(graph.n_vertices, np.int32)
        least = min(least, np.sort(lighter)[1 - count])
        undone = np.zeros(len(children), bool)
        undone[np.flatnonzero(lighter >= least)[1 - count :]] = True
        cores = np.full(len(masses), -1, np.int32)
        _mark_cores(children, undone, np.zeros(len(masses), bool), cores)
        labels = compact(_spread(graph, cores[tree.parts]))
        return Greedy(self.passes).refine(graph, labels, np.inf)


@kernel
def _add_up(children: Ints, masses: Floats) -> None:
    for step in range(len(children)):
        masses[len(children) + 1 + step] = masses[children[step, 0]] + masses[children[step, 1]]


@kernel
def _mark_cores(children: Ints, undone: Mask, is_split: Mask, cores: Ints) -> None:
    """A core is a side of an undone merge that has no undone merge within it."""
    for step in range(len(children)):
        inner = is_split[children[step, 0]] or is_split[children[step, 1]]
        is_split[len(children) + 1 + step] = undone[step] or inner
    for step in range(len(children) - 1, -1, -1):
        for child in children[step]:
            if not is_split[child]:
                cores[child] = child if undone[step] else cores[len(children) + 1 + step]


def _spread(graph: Graph, labels: Ints) -> Ints:
    """Give each vertex labelled -1 the label nearest along edges of length 1 / weight."""
    loose = labels < 0
    if loose.any():
        lengths = graph.to_scipy().astype(np.float64)
        lengths.data = 1 / lengths.data
        rim = np.flatnonzero(~loose & (lengths @ loose > 0))
        nearest = dijkstra(lengths, indices=rim, min_only=True, return_predecessors=True)[2]
        labels[loose] = labels[nearest[loose]]
    return labels
