"""Writes a sequence of merges in SciPy's linkage format."""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel


def linkage_matrix(pairs: Ints, heights: Floats) -> Floats:
    """Each pair is (kept, dropped): the merged cluster goes on under the first one's number.

    A height lower than an earlier one is raised to it, so that the dendrogram has no inversions.
    """
    if np.isinf(heights).any():
        raise ValueError("merging needs a connected graph")
    linkage = np.empty((len(pairs), 4))
    linkage[:, 2] = np.maximum.accumulate(heights)
    n_parts = len(pairs) + 1
    _name_nodes(pairs, np.arange(n_parts), np.ones(n_parts), linkage)
    return linkage


@lean_kernel
def _name_nodes(pairs: Ints, nodes: Ints, sizes: Floats, linkage: Floats) -> None:
    for step in range(len(pairs)):
        kept, dropped = pairs[step, 0], pairs[step, 1]
        sizes[kept] += sizes[dropped]
        linkage[step, 0] = min(nodes[kept], nodes[dropped])
        linkage[step, 1] = max(nodes[kept], nodes[dropped])
        linkage[step, 3] = sizes[kept]
        nodes[kept] = len(nodes) + step


def without_ties(linkage: Floats) -> Floats:
    """A copy whose heights each rise by at least the last bit, so that a height names one cut."""
    bits, steps = np.abs(linkage[:, 2]).view(np.int64), np.arange(len(linkage))
    untied = linkage.copy()
    untied[:, 2] = (np.maximum.accumulate(bits - steps) + steps).view(np.float64)
    return untied
