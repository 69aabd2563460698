"""Joins components into a tree by Borůvka's rounds: each takes its shortest way out."""

from collections.abc import Callable

import numpy as np

from chameleon.graph.groups import find_root, number_roots
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.search.keys import costs_of, vertices_of


def spanning_edges(
    components: Ints, exits: Callable[[Ints], tuple[Ints, Floats]]
) -> tuple[Ints, Floats]:
    """The source and the key of each edge. `exits` is as in `Searcher`."""
    components = np.array(components, dtype=np.int32)
    count = int(components.max()) + 1
    tree_sources, tree_keys = [np.empty(0, np.int32)], [np.empty(0)]
    while count > 1:
        sources, keys = exits(components)
        order = np.lexsort((sources, keys))
        sources, keys = sources[order], keys[order]
        ends = components[np.column_stack([sources, vertices_of(keys)])]
        roots, taken = np.arange(count, dtype=np.int32), np.zeros(len(ends), np.bool_)
        _join(ends, costs_of(keys), np.full(count, np.inf), roots, taken)
        if not taken.any():
            raise ValueError("Components must be numbered from 0 with no gaps.")
        tree_sources.append(sources[taken].astype(np.int32))
        tree_keys.append(keys[taken])
        number_roots(roots)
        components, count = roots[components], int(roots.max()) + 1
    return np.concatenate(tree_sources), np.concatenate(tree_keys)


@lean_kernel
def _join(ends: Ints, costs: Floats, least: Floats, parents: Ints, taken: Ints) -> None:
    """Take each edge, in ascending order, that is the shortest at an end and closes no cycle."""
    for edge in range(len(ends)):
        source, target = ends[edge, 0], ends[edge, 1]
        is_shortest = costs[edge] <= least[source]
        least[source] = min(least[source], costs[edge])
        least[target] = min(least[target], costs[edge])
        a, b = find_root(parents, source), find_root(parents, target)
        if is_shortest and a != b:
            parents[max(a, b)] = min(a, b)
            taken[edge] = True
