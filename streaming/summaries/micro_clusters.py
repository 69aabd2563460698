"""What a summary hands to the macro step."""

from typing import NamedTuple

from chameleon.runtime.arrays import Floats, Ints


class MicroClusters(NamedTuple):
    """A copy of a summary's micro-clusters, faded to now and in the order of their ids."""

    centers: Floats
    weights: Floats
    radii: Floats  # root mean square distance from the centre
    ids: Ints  # never reused
