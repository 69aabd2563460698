"""The plain cut: undo the last merges."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.groups import linked_groups
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Ints
from chameleon.stages import Tree


@dataclass(frozen=True)
class CountCut:
    """Stops merging when `n_clusters` are left. Every part stays whole."""

    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        if n_clusters is None:
            raise ValueError("the 'count' cut needs n_clusters")
        return clusters_at(tree, n_clusters)


def clusters_at(tree: Tree, n_clusters: int) -> Ints:
    """Each vertex's cluster at the moment when `n_clusters` were left."""
    return part_clusters_at(tree, n_clusters)[tree.parts]


def part_clusters_at(tree: Tree, n_clusters: int) -> Ints:
    """The same for each part."""
    n_parts = len(tree.linkage) + 1
    children = tree.linkage[: n_parts - n_clusters, :2].astype(np.int32)
    links = np.concatenate([np.full((n_parts, 2), -1, np.int32), children])
    return linked_groups(links)[:n_parts]
