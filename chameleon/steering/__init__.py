"""What a user may ask of the clusters besides their count: a least size, and known classes."""

from typing import NamedTuple

import numpy as np

from chameleon.cutting.judged import surveyed
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Ints, Mask
from chameleon.stages import Tree
from chameleon.steering.known import steered
from chameleon.steering.sizes import split_up_to, without_small


class Steering(NamedTuple):
    least_share: float = 0.0  # of all weight, in any cluster
    known: Ints | None = None  # each vertex's class, or -1

    def applied(
        self, graph: Graph, tree: Tree, labels: Ints, count: int | None, cut: object
    ) -> Ints:
        """The labels of any cut, changed as far as it takes."""
        if self.known is None and not self.least_share:
            return labels
        is_known = None if self.known is None else self.known >= 0
        if self.known is not None:
            labels = steered(graph, labels, self.known, count, *surveyed(cut, graph, tree))
        labels = without_small(graph, labels, self.least_share, spared=is_known)
        if count and labels.max() + 1 < count:
            labels = split_up_to(graph, tree, labels, count, self.least_share)
        if self.known is not None:
            self._check_classes(graph, labels, self.known)
        return labels

    def with_noise(self, graph: Graph, labels: Ints, is_noise: Mask, count: int | None) -> Ints:
        """A cluster that noise leaves too small is all noise, unless it is needed."""
        if self.known is not None:
            is_noise = is_noise & (self.known < 0)
        left = np.bincount(labels, graph.vertex_weights * ~is_noise) / graph.vertex_weights.sum()
        is_short = (left == 0) | (left < self.least_share)
        is_needed = np.full(len(left), bool(count or is_short.all()))
        if self.known is not None:
            is_needed[labels[self.known >= 0]] = True
        is_lost = np.where(is_short[labels], ~is_needed[labels], is_noise)
        return np.where(is_lost, -1, labels)

    def _check_classes(self, graph: Graph, labels: Ints, known: Ints) -> None:
        shares = np.bincount(labels, graph.vertex_weights) / graph.vertex_weights.sum()
        held = np.unique(np.c_[labels, known][known >= 0], axis=0)[:, 0]
        if shares.min() < self.least_share or len(np.unique(held)) < len(held):
            raise ValueError(
                "a known class has too few rows around it for min_cluster_size; lower that"
            )


FREE = Steering()
