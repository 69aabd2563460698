"""Merging by any similarity of adjacent clusters that is written with NumPy."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.merging.clusters import Clusters, Pairs
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.tournament import least
from chameleon.stages import Tree

LEAST_SIMILARITY = 1e-150  # keeps heights finite

MOST_POWER = 100  # to which a criterion may raise a ratio


@dataclass(frozen=True, kw_only=True)
class Criterion(ABC):
    """Merges the most similar adjacent pair. Heights are the running sum of 1 / similarity.

    Subclass it, and write `similarity`.

    Parameters
    ----------
    seed : int
        For the bisections, if the criterion reads any.
    """

    seed: int = 0

    @abstractmethod
    def similarity(self, pairs: Pairs) -> Floats:
        """Return a number from 0 to infinity for each pair; the highest merges first."""

    def merge(self, graph: Graph, parts: Ints) -> Tree:
        clusters = Clusters(graph, parts, self.seed)
        costs, stale = np.empty(clusters.count - 1), np.arange(len(clusters.statistics.ends))
        for step in range(len(costs)):
            if len(stale):
                clusters.set_costs(stale, self._costs(Pairs(clusters, stale), len(stale)))
            border, costs[step] = least(clusters.agenda.tournament)
            if costs[step] == np.inf:
                raise ValueError("merging needs a connected graph")
            stale = clusters.merge(border)
        return clusters.tree(np.cumsum(costs))

    def _costs(self, pairs: Pairs, count: int) -> Floats:
        values = np.asarray(self.similarity(pairs), np.float64)
        if values.shape != (count,) or not values.min() >= 0:
            raise ValueError(
                f"similarity() must return a number, not negative or NaN, for each of {count} pairs"
            )
        return 1 / np.maximum(values, LEAST_SIMILARITY)
