"""How a batch method is scored on a labelled problem. The best-matching reference counts."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import adjusted_rand_score

from chameleon.datasets import PublicSet
from chameleon.metrics import ari, cluster_count
from chameleon.runtime.arrays import Ints

Cut = Callable[[int], Ints]


def with_count(cut: Cut, data: PublicSet) -> float:
    return max(ari(labels, cut(cluster_count(labels))) for labels in data.references)


def with_noise(find: Callable[[], Ints], data: PublicSet) -> float:
    """Noise is one more class. NaN where no reference has any."""
    if not (noisy := [labels for labels in data.references if (labels < 0).any()]):
        return np.nan
    found = find()
    return max(adjusted_rand_score(labels, found) for labels in noisy)
