"""Finds, on the kd-tree, the shortest edge out of each component."""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.lanes import WIDTH
from chameleon.runtime.threads import map_ranges
from chameleon.search.kdtree_build import KdTree
from chameleon.search.kdtree_walk import Foreign, walk
from chameleon.search.keys import MAX_COST, VERTEX_MASK, costs_of, pack

_MIXED = -1  # the component of a node that holds several
_SCOUT_STRIDE = 16
_WORTH_SCOUTING = 200  # leaves times columns


def shortest_exits(
    tree: KdTree, p: float | None, leaf_of_vertex: Ints, components: Ints, grain: int
) -> tuple[Ints, Floats]:
    """`Searcher.exits`, exactly. Only leaves near enough to another component search in full."""
    node_components = np.empty(len(tree.starts), np.int32)
    _label_nodes(tree, components, node_components)

    def search(vertices: Ints, bound_of_query: Ints, bounds: Floats) -> Floats:
        keys = np.empty((len(vertices), 1))

        def task(start: int, stop: int) -> None:
            chosen, shared = vertices[start:stop], bound_of_query[start:stop]
            foreign = Foreign(components, node_components, components[chosen], shared, bounds)
            queries = tree.points.take(chosen, axis=0)
            walk(tree, p, queries, leaf_of_vertex[chosen], keys[start:stop], foreign)

        map_ranges(task, len(vertices), grain)
        return keys[:, 0]

    def near_others(pure: Ints) -> Mask:
        """Which leaves, each of one component, could hold its shortest exit."""
        firsts, holders = tree.starts[pure], node_components[pure]
        search(firsts[::_SCOUT_STRIDE], holders[::_SCOUT_STRIDE].copy(), bounds)

        # One vertex answers for its whole leaf if it looks farther by the leaf's diameter.
        diameters = _diameters(tree, pure, p or 2.0)
        reach = _widened(bounds[holders], diameters, p or 2.0)
        nearest = search(firsts, np.arange(len(pure), dtype=np.int32), reach)
        np.minimum.at(bounds, holders, _as_bounds(np.minimum(costs_of(nearest), 2 * MAX_COST)))
        return nearest <= _widened(bounds[holders], diameters, p or 2.0)

    # The largest component need not search: the others' edges reach it.
    sizes = np.bincount(components[::WIDTH], minlength=components.max() + 1)
    bounds, largest = np.full(len(sizes), _NO_BOUND), sizes.argmax()
    bounds[largest] = _ZERO_BOUND
    leaves = leaf_of_vertex[::WIDTH]
    leaves = leaves[node_components[leaves] != largest]
    is_pure = node_components[leaves] != _MIXED
    if np.count_nonzero(is_pure) * tree.points.shape[1] >= _WORTH_SCOUTING:
        is_near = ~is_pure
        is_near[is_pure] = near_others(leaves[is_pure])
        leaves = leaves[is_near]

    sources = (tree.starts[leaves, None] + np.arange(WIDTH)).ravel()
    sources = sources[: np.searchsorted(sources, len(components))]
    owners = components[sources]
    keys = search(sources, owners, bounds)
    shortest = keys <= bounds[owners]
    return sources[shortest], keys[shortest]


def _as_bounds(costs: Floats) -> Floats:
    return pack(costs, np.array(VERTEX_MASK))


_ZERO_BOUND, _NO_BOUND = _as_bounds(np.array([0, 2 * MAX_COST]))


def _diameters(tree: KdTree, nodes: Ints, p: float) -> Floats:
    return np.linalg.norm(tree.highs.take(nodes, axis=0) - tree.lows.take(nodes, axis=0), p, axis=1)


def _widened(bounds: Floats, diameters: Floats, p: float) -> Floats:
    exponent = p if p < np.inf else 1.0
    lengths = bounds ** (1 / exponent) + diameters
    return _as_bounds(lengths**exponent * 1.000001)  # more than keys are rounded by


@lean_kernel
def _label_nodes(tree: KdTree, components: Ints, labels: Ints) -> None:
    """The one component in each node, or _MIXED."""
    starts, stops, rights = tree.starts, tree.stops, tree.rights
    for node in range(len(starts) - 1, -1, -1):
        if rights[node]:
            label = labels[node + 1]
            mixed = label != labels[rights[node]]
        else:
            label, mixed = components[starts[node]], False
            for vertex in range(starts[node], stops[node]):
                mixed |= components[vertex] != label
        labels[node] = _MIXED if mixed else label
