"""The default merging: a fitted score of how likely two clusters are to be different ones."""

from dataclasses import dataclass

import numpy as np

from chameleon.arrays import Floats, Ints
from chameleon.graph.structure import Graph
from chameleon.kernels import kernel
from chameleon.merging.agenda import Agenda, join, new_agenda, set_cost
from chameleon.merging.features import Describer, describe, new_describer, profile
from chameleon.merging.linkage import linkage_matrix
from chameleon.merging.statistics import BRIDGE, EDGES, Statistics, part_statistics
from chameleon.network import WIDTH, Network, log_odds, shipped_network
from chameleon.stages import Tree

_APART = 100.0  # above every log-odds; separate components merge from here on, by distance


@dataclass(frozen=True)
class FittedScore:
    network: Network | None = None
    size_weight: float = 0.6

    def merge(self, graph: Graph, parts: Ints) -> Tree:
        statistics = part_statistics(graph, graph.geometry, parts)
        pairs, costs, odds = self.merge_order(
            statistics, new_describer(statistics, graph.geometry)
        )[1:]
        return Tree(parts, linkage_matrix(pairs, np.logaddexp(0, costs)), odds)

    def merge_order(self, statistics, describer):
        n_merges = len(statistics.clusters) - 1
        order, pairs, costs = (
            np.empty(n_merges, np.int64),
            np.empty((n_merges, 2), np.int64),
            np.empty(n_merges),
        )
        odds = np.empty(n_merges)
        _merge_all(
            new_agenda(statistics),
            statistics,
            describer,
            self.network or shipped_network("merging"),
            np.empty(2 * WIDTH, np.float32),
            self.size_weight,
            np.arange(len(statistics.ends)),
            order,
            pairs,
            costs,
            odds,
            np.empty(len(statistics.ends)),
        )
        return order, pairs, costs, odds


@kernel
def _merge_all(
    agenda,
    statistics,
    describer,
    network,
    scratch,
    size_weight,
    stale,
    order,
    pairs,
    costs,
    odds,
    border_odds,
):
    for cluster in range(len(statistics.clusters)):
        profile(describer, statistics, cluster)
    n_stale = len(stale)
    for step in range(len(order)):
        for position in range(n_stale):
            border = stale[position]
            describe(describer, statistics, border)
            share = describer.features[2]
            cost = min(log_odds(network, describer.features, scratch), _APART / 2)
            border_odds[border] = cost
            cost += size_weight * (share + 3)
            if (
                cost > 0
                and statistics.borders[border, EDGES] == 1
                and statistics.borders[border, BRIDGE] > 0
            ):
                cost = _APART + np.log(statistics.borders[border, BRIDGE])
            set_cost(agenda.costs, agenda.winners, border, cost)
        border = order[step] = agenda.winners[1]
        costs[step], odds[step] = agenda.costs[border], border_odds[border]
        pairs[step, 0], pairs[step, 1] = statistics.ends[border, 0], statistics.ends[border, 1]
        n_stale, stale = join(agenda, statistics, border), agenda.changed
        profile(describer, statistics, pairs[step, 0])
