"""Shows from short neighbour lists that much longer ones would not connect the graph."""

import numpy as np
from scipy import sparse

from chameleon.graph.builder import bridge_lengths
from chameleon.graph.groups import linked_groups, members_by_group
from chameleon.search.index import Index, Neighbors


def stay_apart(index: Index, neighbors: Neighbors, k: int) -> bool:
    """Whether the widest gap is beyond every vertex's k-th neighbour. False decides nothing.

    By the triangle inequality, that neighbour is no farther than the vertex's path to a centre
    plus the path from that centre to its own k-th neighbour.
    """
    components = linked_groups(neighbors.indices)
    starts, members = members_by_group(components)
    if len(starts) == 2 or np.diff(starts).min() <= k or neighbors.indices.min() < 0:
        return False
    groups = np.split(members, starts[1:-1])
    centres = [group[neighbors.distances[group, -1].argmin()] for group in groups]
    n, listed = neighbors.indices.shape
    rows = (neighbors.distances.ravel(), neighbors.indices.ravel(), np.arange(n + 1) * listed)
    graph = sparse.csr_matrix(rows, shape=(n, n))
    paths = sparse.csgraph.dijkstra(graph, directed=False, indices=centres, min_only=True)
    reach = max(paths[group].max() + np.partition(paths[group], k)[k] for group in groups)
    return bool(reach < bridge_lengths(index, components).lengths.max())
