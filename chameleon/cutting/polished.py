from dataclasses import dataclass

import numpy as np

from chameleon.cutting.count import clusters_at
from chameleon.refinement.greedy import Greedy


@dataclass(frozen=True)
class PolishedCut:
    def cut(self, graph, tree, n_clusters):
        n_clusters = n_clusters or 1 + int((tree.linkage[:, 2] > np.log(2)).sum())
        return Greedy(2).refine(graph, clusters_at(tree, n_clusters), np.inf)
