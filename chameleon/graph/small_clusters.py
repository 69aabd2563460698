"""Dissolves the clusters that are too small."""

import heapq
from collections import Counter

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
    """The lightest cluster joins the one that it is most tied to, until no small one is left.

    It never leaves its group in `within`, and stays if it holds a `spared` vertex.
    """
    shares = np.bincount(labels, graph.vertex_weights) / graph.vertex_weights.sum()
    is_free = shares < least_share
    if spared is not None:
        is_free[labels[spared]] = False
    if not is_free.any():
        return labels
    ties = _ties(graph, labels)
    is_open = is_free[ties.row]
    if within is not None:
        groups = label_of_groups(labels, within)
        is_open &= groups[ties.row] == groups[ties.col]
    borders: dict[int, Counter[int]] = {
        each: Counter() for each in np.flatnonzero(is_free).tolist()
    }
    edges = (each[is_open].tolist() for each in (ties.row, ties.col, ties.data))
    for cluster, other, tie in zip(*edges, strict=True):
        borders[cluster][other] = tie
    return linked_groups(_joins(borders, shares.tolist(), least_share))[labels]


def _joins(borders: dict[int, Counter[int]], shares: list[float], least_share: float) -> Ints:
    """Whom each cluster joins, or -1. `borders` holds the ties of those that still have to."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import

    joined, waiting = (
        DisjointSet(range(len(shares))),
        sorted((shares[each], each) for each in borders),
    )
    links, leaders = np.full(len(shares), -1, np.int32), list(range(len(shares)))
    while waiting:
        share, cluster = heapq.heappop(waiting)
        if cluster not in borders or share != shares[cluster]:
            continue
        ties = Counter[int]()
        for other, tie in borders.pop(cluster).items():
            ties[leaders[joined[other]]] += tie
        ties.pop(cluster, None)
        if not ties:
            continue
        links[cluster] = target = max(ties, key=lambda other: (ties[other], -shares[other]))
        joined.merge(cluster, target)
        leaders[joined[target]] = target
        shares[target] += share
        if shares[target] >= least_share:
            borders.pop(target, None)
        elif target in borders:
            borders[target].update(ties)
            heapq.heappush(waiting, (shares[target], target))
    return links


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
