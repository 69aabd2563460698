"""The local cut: undo the merges that crossed a boundary, then redraw the borders."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chameleon.cutting.boundaries import boundary_features, priorities, specks
from chameleon.cutting.branches import Branches, branches_of, spread
from chameleon.cutting.count import part_clusters_at
from chameleon.cutting.height import likeliest_count
from chameleon.cutting.second_opinion import mixture_alternative
from chameleon.fitted.network import Network
from chameleon.graph.groups import compact, members_by_group
from chameleon.graph.statistics import MASS, WEIGHT, Statistics, leak, part_statistics
from chameleon.graph.structure import Graph, pulling
from chameleon.recipe import FollowsRecipe
from chameleon.refinement.greedy import Greedy
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.parameters import check_range
from chameleon.stages import Tree

_WORTH_MOVING = 0.005  # the share of edge weight between clusters, from which vertices move
_LEAST_KEPT = 0.5  # of a cluster's vertices, when they move


class Draft(NamedTuple):
    """Clusters of whole parts."""

    labels: Ints  # of the parts
    worst_kept: float  # the highest log odds of a boundary, among the merges that were kept
    best_undone: float  # the lowest log odds against a merge, among those that were undone


class Outcome(NamedTuple):
    labels: Ints  # of the vertices
    draft: Draft
    statistics: Statistics
    is_mixture: bool


@dataclass(frozen=True)
class PolishedCut(FollowsRecipe):
    """Undoes the merges that crossed a boundary, and redraws the borders where clusters touch.

    A small network judges each merge again, now that the tree and any count are known. If the
    clusters touch, a Gaussian mixture with as many components is fitted, and another network
    chooses between the two results. If the tree's wins, border vertices move.
    A tree from another merger is cut at its own even odds, and refused if it is not calibrated.

    Parameters
    ----------
    mixture : bool
        Whether to try the mixture.
    network, boundaries : Network, optional
        In place of the recipe's: the judge of mixtures, and that of merges.
    passes : int
        How often border vertices may move to the cluster that they are most tied to.
    """

    mixture: bool = True
    network: Network | None = None
    passes: int = 5
    boundaries: Network | None = None

    def __post_init__(self) -> None:
        check_range("passes", self.passes, 0, np.inf)

    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        return self.outcome(graph, tree, n_clusters).labels

    def outcome(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Outcome:
        """The cut, with what it was drawn from."""
        if not tree.calibrated:
            raise ValueError(
                "this cut reads heights as odds, and this merger's are not; "
                "use cutting='major' or 'auto'"
            )
        statistics = tree.statistics or part_statistics(graph, tree.parts)
        if n_clusters == 1 or not len(tree.linkage):
            draft = Draft(np.zeros(len(statistics.clusters), np.int32), 0.0, 0.0)
            return Outcome(draft.labels[tree.parts], draft, statistics, False)
        draft = self.draft(graph, tree, statistics, n_clusters)
        if self.mixture and (other := mixture_alternative(graph, tree.parts, statistics, *draft)):
            network = self.network or self.followed.networks["mixture"]
            if network.log_odds(other.features)[0] > 0:
                labels = other.labels(graph)
                smallest = np.bincount(labels, minlength=draft.labels.max() + 1).min()
                if smallest >= self.followed.constants.fewest_rows:
                    return Outcome(labels, draft, statistics, True)
        labels = self.settled(graph, tree.parts, statistics, draft.labels)
        return Outcome(labels, draft, statistics, False)

    def draft(self, graph: Graph, tree: Tree, statistics: Statistics, count: int | None) -> Draft:
        """Return each part's cluster by the tree alone, before any mixture or move."""
        if (evidence := tree.evidence) is None:
            return Draft(part_clusters_at(tree, count or likeliest_count(tree)), 0.0, 0.0)
        branches = branches_of(tree.linkage, statistics.clusters[:, MASS])
        odds = self.boundary_odds(graph, tree, branches, statistics, count)
        constants = self.followed.constants
        worth = priorities(odds, branches, statistics, evidence, count, constants)
        undone = branches.to_undo(worth, count)
        labels = _without_loose(statistics, branches.cores(undone))
        if count is None and (is_speck := specks(labels, statistics, constants)).any():
            labels = _without_loose(statistics, np.where(is_speck, -1, labels))
        kept, crossed = odds[~undone], evidence.log_odds[undone]
        return Draft(labels, kept.max(initial=-np.inf), crossed.min(initial=np.inf))

    def boundary_odds(
        self,
        graph: Graph,
        tree: Tree,
        branches: Branches,
        statistics: Statistics,
        count: int | None,
    ) -> Floats:
        """The log odds that each merge crossed a boundary."""
        assert tree.evidence
        geometry = graph.known_geometry()
        features = boundary_features(branches, statistics, tree.evidence, geometry, count)
        return (self.boundaries or self.followed.networks["boundaries"]).log_odds(features)

    def settled(self, graph: Graph, parts: Ints, statistics: Statistics, labels: Ints) -> Ints:
        """Each vertex's cluster once the border vertices have moved."""
        if leak(statistics, labels) < _WORTH_MOVING:
            return labels[parts]
        return Greedy(self.passes, _LEAST_KEPT).refine(pulling(graph), labels[parts], np.inf)


def _without_loose(statistics: Statistics, cores: Ints) -> Ints:
    """Spread the cores over the graph of the parts, which needs no pass over the edges."""
    if cores.min() >= 0:
        return compact(cores)
    sources, targets = statistics.ends.ravel(), statistics.ends[:, ::-1].ravel()
    indptr, order = members_by_group(sources)
    ties = statistics.borders[order // 2, WEIGHT].astype(np.float32)
    return spread((indptr, targets[order], ties), cores)
