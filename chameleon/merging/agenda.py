"""The priority queue of borders between adjacent clusters, kept up to date as they merge."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from chameleon.graph.statistics import Statistics, absorb_border, absorb_cluster
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import inlined, lean_kernel
from chameleon.runtime.tournament import least, new_tournament, set_key

MOST_BORDERS = 50_000  # of one part: each merge into it walks them all


class Agenda(NamedTuple):
    """Each cluster's borders as a linked list, and all borders in a tournament by cost.

    A border stands in two lists, as the sides `2 * border` and `2 * border + 1`.
    """

    first_side: Ints  # of each cluster
    next_side: Ints
    tournament: Floats
    costs: Floats  # its leaves: each border's cost, infinite once the border is gone
    border_to: Ints  # scratch: the merged cluster's border with each other cluster
    stale: Ints  # begins with the borders that need a new cost


def new_agenda(statistics: Statistics) -> Agenda:
    """An agenda whose borders all wait for their first cost."""
    n_clusters, n_borders = len(statistics.clusters), max(len(statistics.ends), 1)
    if len(statistics.ends) < n_clusters - 1:
        raise ValueError("merging needs a connected graph")
    if (most := np.bincount(statistics.ends.ravel()).max(initial=0)) > MOST_BORDERS:
        raise ValueError(
            f"a part touches {most:,} others, and merging is limited to {MOST_BORDERS:,} as its "
            "time grows with their square; remove the graph's largest hubs"
        )
    tournament = new_tournament(n_borders)
    agenda = Agenda(
        first_side=np.full(n_clusters, -1),
        next_side=np.full(2 * n_borders, -1),
        tournament=tournament,
        costs=tournament[n_borders:],
        border_to=np.full(n_clusters, -1),
        stale=np.arange(n_borders),
    )
    _link(agenda, statistics.ends)
    return agenda


def merges(
    merge_all: Callable[..., None], statistics: Statistics, *settings: Any
) -> tuple[Ints, Floats]:
    """Run a criterion's kernel on a copy of `statistics`; return each merge's pair and cost."""
    n_merges = len(statistics.clusters) - 1
    pairs, costs = np.empty((n_merges, 2), np.int64), np.empty(n_merges)
    merge_all(new_agenda(statistics), statistics.copy(), *settings, pairs, costs)
    return pairs, costs


@lean_kernel
def _link(agenda: Agenda, ends: Ints) -> None:
    for side in range(2 * len(ends)):
        cluster = ends[side // 2, side % 2]
        agenda.next_side[side], agenda.first_side[cluster] = agenda.first_side[cluster], side


@inlined
def take_cheapest(agenda: Agenda, ends: Ints, step: int, pairs: Ints, costs: Floats) -> int:
    """Note the cheapest border's clusters and cost as merge `step`, and return the border."""
    border, costs[step] = least(agenda.tournament)
    pairs[step, 0], pairs[step, 1] = ends[border, 0], ends[border, 1]
    return border


@lean_kernel
def join(agenda: Agenda, statistics: Statistics, border: int) -> int:
    """Merge a border's second cluster into its first; return how many borders are now stale."""
    first_side, next_side, tournament, costs, border_to, stale = agenda
    ends = statistics.ends
    kept, dropped = ends[border, 0], ends[border, 1]
    absorb_cluster(statistics, border)
    set_key(tournament, border, np.inf)
    count, head = 0, -1
    for cluster in (kept, dropped):
        side = first_side[cluster]
        while side >= 0:
            following, current = next_side[side], side // 2
            if costs[current] < np.inf:
                other = ends[current, 1 - side % 2]
                if border_to[other] >= 0:
                    absorb_border(statistics.borders, border_to[other], current)
                    set_key(tournament, current, np.inf)
                else:
                    border_to[other] = stale[count] = current
                    count += 1
                    ends[current, side % 2] = kept
                    next_side[side], head = head, side
            side = following
    first_side[kept] = head
    for position in range(count):
        current = stale[position]
        border_to[ends[current, 0] + ends[current, 1] - kept] = -1
    return count
