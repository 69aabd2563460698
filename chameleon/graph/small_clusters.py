"""Dissolves the clusters that are too small."""

import numpy as np
from scipy import sparse

from chameleon.graph.groups import contract, linked_groups
from chameleon.graph.labellings import label_of_groups
from chameleon.graph.structure import SMALLEST_WEIGHT, Graph
from chameleon.runtime.arrays import Ints, Mask


def without_small(
    graph: Graph,
    labels: Ints,
    least_share: float,
    within: Ints | None = None,
    spared: Mask | None = None,
) -> Ints:
    """Each small cluster joins the one that it is most tied to, until none is left that can.

    It never leaves its group in `within`, and stays if it holds a `spared` vertex.
    """
    least = least_share * graph.vertex_weights.sum()
    while True:
        is_small = np.bincount(labels, graph.vertex_weights) < least
        if spared is not None:
            is_small[labels[spared]] = False
        if not is_small.any():
            return labels
        ties = _ties(graph, labels)
        is_open = is_small[ties.row]
        if within is not None:
            groups = label_of_groups(labels, within)
            is_open &= groups[ties.row] == groups[ties.col]
        if not is_open.any():
            return labels
        links, weakest_first = np.full(len(is_small), -1, np.int32), np.argsort(ties.data[is_open])
        links[ties.row[is_open][weakest_first]] = ties.col[is_open][weakest_first]
        labels = linked_groups(links)[labels]


def _ties(graph: Graph, labels: Ints) -> sparse.coo_array:
    """Between clusters. All gaps weigh the same, so the narrower ones are given a little more."""
    ties = contract(graph, labels).to_scipy().astype(np.float64)
    sources, targets, lengths = graph.known_geometry().bridges
    is_between = labels[sources] != labels[targets]
    ends = labels[sources[is_between]], labels[targets[is_between]]
    nearness = sparse.csr_array(
        (SMALLEST_WEIGHT / lengths[is_between].astype(float), ends), ties.shape
    )
    return (ties + nearness + nearness.T).tocoo()
