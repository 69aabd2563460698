"""The "first jump" cut of Chameleon 2."""

from dataclasses import dataclass

import numpy as np

from chameleon.cutting.count import clusters_at
from chameleon.cutting.height import judged_heights
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Ints
from chameleon.stages import Tree


@dataclass(frozen=True)
class FirstJumpCut:
    """Cuts at the first large gap in the upper half of the tree, unless a count is given.

    Parameters
    ----------
    multiple : float
        A gap is large if it exceeds this many times the mean gap of the lower half.
    divisor : float
        Above 1. The multiple is divided by it until some gap is large.
    """

    multiple: float = 340.0
    divisor: float = 1.91

    def __post_init__(self) -> None:
        if not (0 < self.multiple < np.inf and self.divisor > 1):
            raise ValueError(f"multiple must be positive, and divisor above 1; got {self!r}")

    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        return clusters_at(tree, n_clusters or self.count(tree))

    def count(self, tree: Tree) -> int:
        """Return the number of clusters at the first large gap.

        Parameters
        ----------
        tree : Tree
            The merges of the graph's parts.

        Returns
        -------
        int
        """
        gaps = np.diff(judged_heights(tree), prepend=0)
        lower, upper = np.split(gaps, [len(gaps) // 2])
        if not len(lower) or not upper.any():
            return 1
        large = self.multiple * lower.mean()
        while upper.max() <= large:
            large /= self.divisor
        return 1 + len(upper) - int((upper > large).argmax())
