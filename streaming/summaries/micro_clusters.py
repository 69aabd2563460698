"""What a summary hands to the macro step."""

from typing import NamedTuple

from chameleon.runtime.arrays import Floats, Ints


class MicroClusters(NamedTuple):
    """A summary's micro-clusters. A model gives a copy, faded to now and in the order of the ids.

    Attributes
    ----------
    centers : ndarray of shape (n_micro_clusters, n_features)
    weights : ndarray
        How many rows each stands for, after fading.
    radii : ndarray
        The root mean square distance of its rows from its centre.
    ids : ndarray
        Integers from 0. A micro-cluster keeps its id, and no later one reuses it.
    """

    centers: Floats
    weights: Floats
    radii: Floats
    ids: Ints

    def take(self, positions: Ints) -> "MicroClusters":
        """A copy of those at some positions, which are not ids."""
        return MicroClusters(*(values.take(positions, axis=0) for values in self))
