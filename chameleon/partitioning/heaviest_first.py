"""The loop that every recursive partitioner shares: bisect the heaviest part, and repeat."""

import heapq
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.graph.subgraph import subgraph
from chameleon.partitioning.balance import check_smallest_side
from chameleon.runtime.arrays import Ints


def check_shares(max_part: float, smallest_side: float) -> None:
    if not 0 < max_part <= 1:
        raise ValueError(f"max_part must be a share above 0 and at most 1; got {max_part!r}")
    check_smallest_side(smallest_side)


def split_until_small(
    graph: Graph, fewest: int, max_part: float, bisect: Callable[[Graph], Ints], positions: bool
) -> Ints:
    """Make `fewest` parts or more, each a lone vertex or at most `max_part` of the weight.

    `bisect` sees the graph's geometry only if it needs `positions`.
    """
    graph = graph if positions else replace(graph, geometry=None)
    total, everyone = float(graph.vertex_weights.sum()), np.arange(graph.n_vertices)
    parts, n_parts = np.zeros(graph.n_vertices, np.int32), 1
    # A part waits as a piece of its parent's graph, so those that stay whole are never copied out.
    waiting = [(-total, 0, everyone, graph, everyone)] if graph.n_vertices > 1 else []
    while waiting and (n_parts < fewest or -waiting[0][0] > max_part * total):
        _, number, vertices, parent, places = heapq.heappop(waiting)
        piece = parent if n_parts == 1 else subgraph(parent, places)
        sides = bisect(piece)
        for side, part in enumerate((number, n_parts)):
            places = np.flatnonzero(sides == side)
            members = vertices[places]
            parts[members] = part
            if len(members) > 1:
                weight = float(piece.vertex_weights[places].sum())
                heapq.heappush(waiting, (-weight, part, members, piece, places))
        n_parts += 1
    return parts
