"""The default cut: undo the merges that crossed a boundary, then redraw the borders."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from chameleon.cutting.boundaries import boundary_features, priorities, specks
from chameleon.cutting.branches import Branches, branches_of, spread
from chameleon.cutting.count import part_clusters_at
from chameleon.cutting.height import likeliest_count
from chameleon.cutting.second_opinion import mixture_alternative
from chameleon.fitted.network import Network, shipped_network
from chameleon.graph.groups import compact, members_by_group
from chameleon.graph.statistics import MASS, WEIGHT, Statistics, leak, part_statistics
from chameleon.graph.structure import Graph, kernel_csr
from chameleon.merging.ward import ward_tree
from chameleon.refinement.greedy import Greedy
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.parameters import check_range
from chameleon.stages import Tree

_WORTH_MOVING = 0.005  # the share of edge weight between clusters, from which vertices move
_LEAST_KEPT = 0.5  # of a cluster's vertices, when they move
_FEWEST_REDRAWN = 3  # vertices, in each of a mixture's clusters
_FAR_APART = 1e6  # times the extent, so that Ward merges across a boundary last


class Draft(NamedTuple):
    """Clusters of whole parts."""

    labels: Ints  # of the parts
    doubts: Floats  # log odds against merging: the highest among merges kept, the lowest undone


@dataclass(frozen=True)
class PolishedCut:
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
        In place of the ones that ship with the package: the judge of mixtures, and that of merges.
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
        if not tree.calibrated:
            raise ValueError(
                "the 'polished' cut reads heights as odds, and this merger's are not; "
                "use cutting='major' or 'auto'"
            )
        if n_clusters == 1 or not len(tree.linkage):
            return np.zeros(graph.n_vertices, np.int32)
        statistics = tree.statistics or part_statistics(graph, tree.parts)
        draft = self.draft(graph, tree, statistics, n_clusters)
        if self.mixture and (other := mixture_alternative(graph, tree.parts, statistics, *draft)):
            network = self.network or shipped_network("mixture")
            if network.log_odds(other.features)[0] > 0:
                labels = other.labels(graph)
                if np.bincount(labels, minlength=draft.labels.max() + 1).min() >= _FEWEST_REDRAWN:
                    return labels
        return self.settled(graph, tree.parts, statistics, draft.labels)

    def draft(self, graph: Graph, tree: Tree, statistics: Statistics, count: int | None) -> Draft:
        """Return each part's cluster by the tree alone, before any mixture or move.

        Parameters
        ----------
        graph : Graph
            The graph to work on.
        tree : Tree
            The merges of the graph's parts.
        statistics : Statistics
            Of the parts and their borders.
        count : int or None
            The number of clusters, if it is given.

        Returns
        -------
        Draft
        """
        if (evidence := tree.evidence) is None:
            return Draft(part_clusters_at(tree, count or likeliest_count(tree)), np.zeros(2))
        branches = branches_of(tree.linkage, statistics.clusters[:, MASS])
        odds = self.boundary_odds(graph, tree, branches, statistics, count)
        worth = priorities(odds, branches, statistics, evidence, count)
        undone = branches.to_undo(worth, count)
        labels = _without_loose(statistics, branches.cores(undone))
        if count is None and (is_speck := specks(labels, statistics)).any():
            labels = _without_loose(statistics, np.where(is_speck, -1, labels))
        if count and 2 * (undone & (evidence.log_odds < 0)).sum() > count:  # mostly unsupported
            rejected = branches.to_undo(undone & (evidence.log_odds > 0), None)
            supported = _without_loose(statistics, branches.cores(rejected))
            labels = _tiled(statistics, labels, supported)
        kept, crossed = odds[~undone], evidence.log_odds[undone]
        return Draft(labels, np.array([kept.max(initial=-np.inf), crossed.min(initial=np.inf)]))

    def boundary_odds(
        self,
        graph: Graph,
        tree: Tree,
        branches: Branches,
        statistics: Statistics,
        count: int | None,
    ) -> Floats:
        """The log odds that each merge crossed a boundary.

        Parameters
        ----------
        graph : Graph
            The graph to work on.
        tree : Tree
            The merges of the graph's parts.
        branches : Branches
            The two sides of each merge.
        statistics : Statistics
            Of the parts and their borders.
        count : int or None
            The number of clusters, if it is given.

        Returns
        -------
        ndarray
        """
        assert tree.evidence
        geometry = graph.known_geometry()
        features = boundary_features(branches, statistics, tree.evidence, geometry, count)
        return (self.boundaries or shipped_network("boundaries")).log_odds(features)

    def settled(self, graph: Graph, parts: Ints, statistics: Statistics, labels: Ints) -> Ints:
        """Each vertex's cluster once the border vertices have moved.

        Parameters
        ----------
        graph : Graph
            The graph to work on.
        parts : ndarray of shape (n_vertices,)
            Each vertex's part, numbered from 0.
        statistics : Statistics
            Of the parts and their borders.
        labels : ndarray of shape (n_parts,)
            Each part's cluster.

        Returns
        -------
        ndarray of shape (n_vertices,)
        """
        if leak(statistics, labels) < _WORTH_MOVING:
            return labels[parts]
        if graph.known_geometry().unevenness:
            # Each copy of a row would pull, and a heavy row's own copies would hold it in place.
            masses = graph.vertex_weights
            own = sparse.diags_array(np.where(masses > masses.mean(), masses, 0))
            graph = Graph(*kernel_csr(sparse.csr_array(graph.to_scipy() * masses + own)), masses)
        return Greedy(self.passes, _LEAST_KEPT).refine(graph, labels[parts], np.inf)


def _without_loose(statistics: Statistics, cores: Ints) -> Ints:
    """Spread the cores over the graph of the parts, which needs no pass over the edges."""
    if cores.min() >= 0:
        return compact(cores)
    sources, targets = statistics.ends.ravel(), statistics.ends[:, ::-1].ravel()
    indptr, order = members_by_group(sources)
    ties = statistics.borders[order // 2, WEIGHT].astype(np.float32)
    return spread((indptr, targets[order], ties), cores)


def _tiled(statistics: Statistics, labels: Ints, supported: Ints) -> Ints:
    """In place of one giant and crumbs, compact tiles within the supported clusters."""
    masses, centres = np.bincount(labels, statistics.clusters[:, MASS]), statistics.centres
    if not centres.size or 2 * masses.max() < masses.sum():
        return labels
    apart = centres + _FAR_APART * np.ptp(centres) * supported[:, None]
    tree = ward_tree(np.arange(len(labels)), statistics._replace(centres=apart))
    return part_clusters_at(tree, len(masses))
