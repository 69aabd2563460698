"""The default cut of a given graph: the resolution of modularity that the evidence supports."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from chameleon.cutting.major import MajorCut
from chameleon.cutting.modularity import ModularityCut
from chameleon.graph.components import components, scraps
from chameleon.graph.groups import compact
from chameleon.graph.labellings import keeping, majority
from chameleon.graph.modularity import raise_modularity, volumes_of
from chameleon.graph.ordering import ranks_in, structural_order
from chameleon.graph.small_clusters import without_small
from chameleon.graph.statistics import VOLUME, WEIGHT, part_statistics
from chameleon.graph.structure import SEVERED, Graph, kernel_csr
from chameleon.merging.modularity import Modularity
from chameleon.recipe import Constants, FollowsRecipe
from chameleon.runtime.arrays import Ints
from chameleon.stages import Tree
from chameleon.survey.ladder import STEP, Base, Rung, clear_choice, is_steady, ranked, rungs

_MOST_EDGES = 300_000  # stored; in a larger graph the ladder moves whole parts
_LOWEST_START = 32.0


@dataclass(frozen=True)
class PersistentCut(FollowsRecipe):
    """Raises modularity at falling resolutions, and picks among the results by their evidence.

    A clustering counts only if its edges tell more than it costs to write down, so a random graph
    is one cluster. With no count every cluster is connected; with one, scraps use none of it.
    """

    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        if n_clusters == 1:
            return np.zeros(graph.n_vertices, np.int32)
        if not (graph.weights > SEVERED).any():
            return ModularityCut().cut(graph, tree, n_clusters)
        search = _Search(graph, tree, self.followed.constants)
        return search.with_count(n_clusters) if n_clusters else search.likeliest()

    def other_levels(self, graph: Graph, tree: Tree) -> Iterator[Ints]:
        """The clusterings that chance does not explain, the best supported first."""
        if (graph.weights > SEVERED).any():
            yield from _Search(graph, tree, self.followed.constants).supported()


@dataclass(frozen=True)
class _Search:
    graph: Graph
    tree: Tree
    constants: Constants

    @cached_property
    def pieces(self) -> Ints:
        return components(self.graph)

    @cached_property
    def vertices(self) -> Base:
        graph = self.graph
        nodes = 1.0 * ~scraps(self.pieces, self.constants.fewest_rows)
        volumes, squares = (
            volumes_of(graph),
            np.einsum("i,i", graph.weights, graph.weights, dtype=float),
        )
        return Base(
            graph, volumes, nodes, volumes.sum() ** 2 / squares / 2, structural_order(graph)
        )

    @property
    def moves_parts(self) -> bool:
        return len(self.graph.indices) >= _MOST_EDGES

    def ladder(self, of_parts: bool) -> tuple[Base, Iterator[Rung]]:
        base, tree = self.vertices, self.tree
        # A merge's height gives the resolution below which it pays. Start above the first's.
        first = 1 / np.expm1(tree.linkage[0, 2]) if len(tree.linkage) and tree.calibrated else 1.0
        if not of_parts:
            start = max(_LOWEST_START, min(first / STEP**3, len(base.order)))
            return base, rungs(base, ranks_in(base.order), start)
        clusters, _, _, ends, borders = tree.statistics or part_statistics(self.graph, tree.parts)
        ties = sparse.csr_array((borders[:, WEIGHT], tuple(ends.T)), (len(clusters),) * 2)
        nodes, each = np.bincount(tree.parts, base.nodes), np.arange(len(clusters))
        graph = Graph(*kernel_csr(ties + ties.T), np.ones(len(clusters)))
        base = Base(graph, clusters[:, VOLUME].copy(), nodes, base.n_edges, each)
        return base, rungs(base, each, np.clip(first, 1, np.sqrt(base.n_edges)) / STEP**3)

    def likeliest(self) -> Ints:
        base, steps = self.ladder(self.moves_parts)
        ladder: list[Rung] = []
        for rung in steps:
            ladder.append(rung)
            if rung.saving < max(each.saving for each in ladder) and clear_choice(base, ladder):
                break
        chosen = [clear] if (clear := clear_choice(base, ladder)) else ranked(base, ladder)
        return self._connected(self._settled(chosen[0])) if chosen else self.pieces

    def supported(self) -> Iterator[Ints]:
        """Beside clear communities, another level must be clear too."""
        base, steps = self.ladder(self.moves_parts)
        ladder = list(steps)
        best = clear_choice(base, ladder)
        for rung in ([best] if best else []) + ranked(base, ladder):
            if not best or is_steady(base, ladder, rung):
                yield self._connected(self._settled(rung))

    def with_count(self, count: int) -> Ints:
        """The coarsest rung with enough sizeable clusters, merged down to the count."""
        graph, masses = self.graph, self.graph.vertex_weights
        chosen = self._last_with(count, True) if self.moves_parts else None
        if (chosen := chosen or self._last_with(count, False)) is None:
            return ModularityCut().cut(graph, self.tree, count)
        _, volumes, nodes, _, order = self.vertices
        labels, least_share = self._of_vertices(chosen), self.constants.least_share
        # Components that are too small to count would add up to a cluster, if left to merging.
        is_aside = np.bincount(self.pieces, nodes) < least_share * nodes.sum() / count
        labels = np.where(is_aside[self.pieces], np.bincount(labels, nodes).argmax(), labels)
        tree = Modularity().merge(graph, compact(labels.astype(np.int32)))
        labels = MajorCut(least_share, passes=0).cut(graph, tree, count)
        moved = raise_modularity(graph, volumes, labels, order, count, chosen.resolution)
        return keeping(np.bincount(labels, masses) / 2, labels, moved, masses)

    def _last_with(self, count: int, of_parts: bool) -> Rung | None:
        base, steps = self.ladder(of_parts)
        least, chosen = self.constants.least_share * base.nodes.sum() / count, None
        for rung in steps:
            if np.count_nonzero(np.bincount(rung.labels, base.nodes) >= least) >= count:
                chosen = rung
            elif chosen:
                break
        return chosen

    def _of_vertices(self, rung: Rung) -> Ints:
        is_of_parts = len(rung.labels) < self.graph.n_vertices
        return rung.labels[self.tree.parts] if is_of_parts else rung.labels

    def _settled(self, rung: Rung) -> Ints:
        _, volumes, _, _, order = self.vertices
        return raise_modularity(
            self.graph, volumes, self._of_vertices(rung), order, 1, rung.resolution
        )

    def _connected(self, labels: Ints) -> Ints:
        """Moves can leave a cluster in pieces. The small ones join what they are most tied to."""
        pieces, masses = components(self.graph, labels), self.graph.vertex_weights
        if pieces.max() == labels.max():
            return labels
        is_main = majority(labels, pieces, masses)[labels] == pieces
        least = self.constants.least_share / (labels.max() + 1)
        return compact(without_small(self.graph, pieces, least, self.pieces, is_main))
