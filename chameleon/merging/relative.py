"""The product scheme of Karypis, Han and Kumar (1999)."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.structure import SMALLEST_WEIGHT
from chameleon.merging.clusters import Pairs
from chameleon.merging.criterion import MOST_POWER, Criterion
from chameleon.runtime.arrays import Floats
from chameleon.runtime.parameters import check_range


@dataclass(frozen=True)
class RelativeProduct(Criterion):
    """Relative interconnectivity times relative closeness to the power `alpha`.

    Parameters
    ----------
    alpha : float
        Above 1, closeness counts for more than interconnectivity.
    seed : int
        For the bisections.

    Examples
    --------
    >>> from chameleon import Chameleon
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0]], random_state=0)
    >>> labels = Chameleon(2, merging=RelativeProduct(alpha=1.5)).fit_predict(X)
    >>> int((labels == 0).sum())
    150

    References
    ----------
    Karypis, Han and Kumar, "Chameleon: hierarchical clustering using dynamic modeling", IEEE
    Computer 32(8), 1999.
    """

    alpha: float = 2.0

    def __post_init__(self) -> None:
        check_range("alpha", self.alpha, 0, MOST_POWER)

    def similarity(self, pairs: Pairs) -> Floats:
        interconnectivity, closeness = relative_measures(pairs)
        return interconnectivity * closeness**self.alpha


def relative_measures(pairs: Pairs) -> tuple[Floats, Floats]:
    """RI and RC. Both are huge if neither cluster has an edge to cut, so such pairs go first."""
    weight, mass, cut = pairs.bisection_weight, pairs.mass, pairs.cut_weight
    closeness = (mass * weight / np.maximum(pairs.bisection_edges, 1)).sum(0) / mass.sum(0)
    return (
        cut / np.maximum(weight.sum(0) / 2, SMALLEST_WEIGHT),
        cut / pairs.cut_edges / np.maximum(closeness, SMALLEST_WEIGHT),
    )
