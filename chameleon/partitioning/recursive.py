"""Multilevel recursive bisection."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.partitioning.bisection import INITIAL_SPLITS, bisect
from chameleon.partitioning.flood_fill import connected_pieces
from chameleon.partitioning.heaviest_first import check_shares, split_until_small
from chameleon.runtime.arrays import Ints
from chameleon.runtime.parameters import check_choice
from chameleon.stages import Coarsener, Refiner


@dataclass(frozen=True)
class RecursiveBisection:
    """Bisects the heaviest part, with the given coarsener and refiner, until all parts are small.

    Parameters
    ----------
    initial : {"growing", "geometric", "spectral", "random"}
        How the coarsest graph of each bisection is split.
    max_part : float
        The largest share of the total vertex weight that a part may keep.
    smallest_side : float
        The share of a part's weight that each of its two sides gets at least.
    flood_fill : bool
        Whether to split the final parts into their connected pieces.

    Examples
    --------
    >>> from chameleon import Chameleon
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0]], random_state=0)
    >>> labels = Chameleon(2, partitioning=RecursiveBisection(max_part=0.1)).fit_predict(X)
    >>> int((labels == 0).sum())
    150

    References
    ----------
    Karypis, Han and Kumar, "Chameleon: hierarchical clustering using dynamic modeling", IEEE
    Computer 32(8), 1999.

    Shatovska and Kameneva, "Building the connectivity graph in an algorithm for clustering
    complex objects" (in Russian), 2015, doi:10.15587/2313-8416.2015.42641.
    """

    initial: str = "growing"
    max_part: float = 0.025
    smallest_side: float = 0.25
    flood_fill: bool = False

    def __post_init__(self) -> None:
        check_choice("initial", self.initial, INITIAL_SPLITS)
        check_shares(self.max_part, self.smallest_side)

    def partition(
        self,
        graph: Graph,
        fewest: int,
        coarsener: Coarsener,
        refiner: Refiner,
        rng: np.random.Generator,
    ) -> Ints:
        def halve(part: Graph) -> Ints:
            return bisect(part, rng, self.initial, coarsener, refiner, self.smallest_side)

        positions = self.initial == "geometric"
        parts = split_until_small(graph, fewest, self.max_part, halve, positions)
        return connected_pieces(graph, parts) if self.flood_fill else parts
