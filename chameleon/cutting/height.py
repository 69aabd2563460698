"""The cut at a height."""

from dataclasses import dataclass

import numpy as np

from chameleon.cutting.count import clusters_at
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats, Ints
from chameleon.stages import EVEN_ODDS, Tree

_FORCED = 1e-18


@dataclass(frozen=True)
class HeightCut:
    """Undoes the merges above `height`, unless a count is given.

    Parameters
    ----------
    height : float, optional
        In the units of `linkage_`. By default even odds on a calibrated tree, and on any other
        the place where the height grows by the largest factor.
    """

    height: float | None = None

    def __post_init__(self) -> None:
        if self.height is not None and not self.height >= 0:
            raise ValueError(f"height must be None or at least 0; got {self.height!r}")

    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        found = likeliest_count(tree) if self.height is None else count_at(tree, self.height)
        return clusters_at(tree, n_clusters or found)


def count_at(tree: Tree, height: float) -> int:
    return 1 + int((tree.linkage[:, 2] > height).sum())


def likeliest_count(tree: Tree) -> int:
    """At even odds or, where heights have no known scale, at the steepest rise near the top."""
    if tree.calibrated:
        return count_at(tree, EVEN_ODDS)
    heights = judged_heights(tree)
    upper = np.log(heights[(len(heights) - 1) // 2 :])
    return len(upper) - int(np.diff(upper).argmax()) if len(upper) > 1 else 1


def judged_heights(tree: Tree) -> Floats:
    """The heights without those of merges that a criterion makes first, whatever they cost."""
    heights = tree.linkage[:, 2]
    return heights[heights > _FORCED]
