"""The default merging: a fitted score of how likely two clusters are to be different ones."""

from dataclasses import dataclass

import numpy as np

from chameleon.fitted.network import Layers, Network, log_odds, scratch_for
from chameleon.graph.statistics import BRIDGE, EDGES, SIZE, WEIGHT, Statistics, part_statistics
from chameleon.graph.structure import SEVERED, Geometry, Graph
from chameleon.merging.agenda import Agenda, join, merges, take_cheapest
from chameleon.merging.features import NAMES, Describer, describe, new_describer, profile
from chameleon.merging.linkage import linkage_matrix
from chameleon.recipe import FollowsRecipe
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.parameters import check_range
from chameleon.runtime.tournament import set_key
from chameleon.stages import Evidence, Tree

APART = 30.0  # no merge across graph edges is higher; separate components merge from here on
_CLEARLY_DIFFERENT = 2.0
_NEUTRAL_LOG_SHARE = -3.0
# While merges are routine, a cluster that has barely grown keeps its other borders' scores.
_ROUTINE, _GROWTH_BEFORE_RESCORING = -2.0, 1.5
_CROWDED = 200  # borders; so does a cluster with more, or merging would take quadratic time


@dataclass(frozen=True)
class FittedScore(FollowsRecipe):
    """Merges the adjacent pair most likely to be one cluster, as judged by a small network.

    A merge's height is log(1 + odds that the two are different). Components that a gap parts,
    or that the network holds to be clearly different, are joined last, the nearest first.

    Parameters
    ----------
    size_weight : float, optional
        The odds are multiplied by the smaller cluster's size to this power, because a wrong merge
        of a small cluster does less harm. By default the recipe's.
    network : Network, optional
        In place of the recipe's.
    """

    size_weight: float | None = None
    network: Network | None = None

    def __post_init__(self) -> None:
        if self.size_weight is not None:
            check_range("size_weight", self.size_weight, 0, 10)

    def merge(self, graph: Graph, parts: Ints) -> Tree:
        statistics = part_statistics(graph, parts)
        _, pairs, evidence = self.merge_order(statistics, graph.known_geometry())
        linkage = linkage_matrix(pairs, np.logaddexp(0, evidence.log_odds))
        return Tree(parts, linkage, statistics, True, evidence)

    def merge_order(
        self, statistics: Statistics, geometry: Geometry
    ) -> tuple[Ints, Ints, Evidence]:
        """Return each merge's border, its (kept, dropped) clusters, and what it was judged by."""
        n_merges = len(statistics.clusters) - 1
        order, ties = np.empty(n_merges, np.int64), np.empty(n_merges)
        layers = (self.network or self.followed.networks["merging"]).layers_for(NAMES)
        describer, scored_at = new_describer(statistics, geometry), np.zeros(statistics.ends.shape)
        weight = (
            self.followed.constants.size_weight if self.size_weight is None else self.size_weight
        )
        settings = describer, layers, scratch_for(layers), float(weight), scored_at
        pairs, costs = merges(_merge_all, statistics, *settings, order, ties)
        return order, pairs, Evidence(costs, ties)


@lean_kernel
def _merge_all(
    agenda: Agenda,
    statistics: Statistics,
    describer: Describer,
    layers: Layers,
    scratch: Floats,
    size_weight: float,
    scored_at: Floats,
    order: Ints,
    ties: Floats,
    pairs: Ints,
    costs: Floats,
) -> None:
    borders = statistics.borders
    for cluster in range(len(statistics.clusters)):
        profile(describer, statistics, cluster)
    shortest_bridge = np.inf
    for border in range(len(borders)):
        if borders[border, BRIDGE] > 0:
            shortest_bridge = min(shortest_bridge, borders[border, BRIDGE])
    step, n_stale, tolerance = 0, len(borders), 1.0
    while step < len(order):
        for position in range(n_stale):
            border = agenda.stale[position]
            sizes, edges = _size_product(statistics, border), borders[border, EDGES]
            if sizes <= tolerance * scored_at[border, 0] and edges == scored_at[border, 1]:
                continue
            scored_at[border, 0], scored_at[border, 1] = sizes, edges
            log_share = describe(describer, statistics, border)
            cost = size_weight * (log_share - _NEUTRAL_LOG_SHARE)
            cost += log_odds(layers, describer.inputs, scratch)
            is_bridge = borders[border, EDGES] == 1 and borders[border, BRIDGE] > 0
            if is_bridge and (cost > _CLEARLY_DIFFERENT or borders[border, WEIGHT] < SEVERED):
                cost = APART + np.log(borders[border, BRIDGE] / shortest_bridge)
                cost += 1e-9 * np.exp(log_share)  # of equally near ones, the smaller first
            elif cost > 0:
                cost = APART * cost / np.hypot(APART, cost)  # keeps the order, and stays below
            set_key(agenda.tournament, border, cost)
        border = order[step] = take_cheapest(agenda, statistics.ends, step, pairs, costs)
        if costs[step] == np.inf:  # no border is left
            return
        if _size_product(statistics, border) > scored_at[border, 0]:  # never merge on an old score
            agenda.stale[0], n_stale, tolerance = border, 1, 1.0
            continue
        ties[step] = borders[border, WEIGHT]
        n_stale = join(agenda, statistics, border)
        may_wait = costs[step] < _ROUTINE or n_stale > _CROWDED
        tolerance = _GROWTH_BEFORE_RESCORING if may_wait else 1.0
        profile(describer, statistics, pairs[step, 0])
        step += 1


@lean_kernel
def _size_product(statistics: Statistics, border: int) -> float:
    a, b = statistics.ends[border, 0], statistics.ends[border, 1]
    return statistics.clusters[a, SIZE] * statistics.clusters[b, SIZE]
