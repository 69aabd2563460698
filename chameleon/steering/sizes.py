"""A least size for clusters, whichever cut drew them."""

from numbers import Integral, Real

import numpy as np
from scipy import sparse

from chameleon.graph.groups import compact, contract, linked_groups
from chameleon.graph.labellings import label_of_groups
from chameleon.graph.structure import SMALLEST_WEIGHT, Graph
from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.stages import Tree

_ROUNDING = 1e-9


def least_share_of(size: object, n_rows: int, count: int | None) -> float:
    """`min_cluster_size` as a share of the weight, just low enough to survive rounding."""
    if size is None:
        return 0.0
    if isinstance(size, Integral) and not isinstance(size, bool) and int(size) >= 1:
        share = int(size) / n_rows
    elif isinstance(size, Real) and 0 < float(size) < 1:
        share = float(size)
    else:
        raise ValueError(
            "min_cluster_size must be a whole number of rows, or a share between 0 and 1; "
            f"got {size!r}"
        )
    check_room(share := share * (1 - _ROUNDING), count)
    return share


def check_room(least_share: float, count: int | None) -> None:
    if least_share * (count or 1) > 1:
        raise ValueError(
            f"min_cluster_size is {least_share:.1%} of the rows, which leaves no room for "
            + (f"{count} clusters" if count else "a cluster")
        )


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


def split_up_to(graph: Graph, tree: Tree, labels: Ints, count: int, least_share: float) -> Ints:
    """Split the heaviest cluster, again and again, where the tree's order shows the least ties."""
    from scipy.cluster.hierarchy import leaves_list

    ranks = np.argsort(leaves_list(tree.linkage)) if len(tree.linkage) else np.zeros(1, int)
    order, labels = np.argsort(ranks[tree.parts], kind="stable"), labels.copy()
    shares, ties = graph.vertex_weights / graph.vertex_weights.sum(), graph.to_scipy()
    for new in range(labels.max() + 1, count):
        members = order[labels[order] == np.bincount(labels, shares).argmax()]
        before = shares[members].cumsum()
        lighter = np.minimum(before, before[-1] - before)
        if lighter.max() < least_share:
            return _in_equal_runs(order, shares, count, least_share)
        inner = ties[members][:, members].astype(np.float64)
        crossing = (sparse.triu(inner).sum(axis=1) - sparse.tril(inner).sum(axis=1)).cumsum()
        allowed = np.flatnonzero(lighter >= least_share)
        labels[members[: allowed[(crossing[allowed] / lighter[allowed]).argmin()] + 1]] = new
    return labels


def _in_equal_runs(order: Ints, shares: Floats, count: int, least_share: float) -> Ints:
    labels = np.empty(len(order), np.int32)
    labels[order] = (shares[order].cumsum() - shares[order] / 2) * count
    if np.bincount(labels, shares, count).min() < least_share:
        raise ValueError(
            f"found no way to make {count} clusters of min_cluster_size, since equal rows stay "
            "together; lower one of the two"
        )
    return compact(labels)
