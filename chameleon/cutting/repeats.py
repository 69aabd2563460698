"""The cut for a handful of distinct rows, each repeated often."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Ints
from chameleon.stages import Input, Tree

_HANDFUL, _OFTEN = 10, 3


@dataclass(frozen=True)
class RepeatsCut:
    """Makes each distinct row a cluster."""

    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        return np.arange(graph.n_vertices, dtype=np.int32)


def is_handful(data: Input) -> bool:
    """Up to ten distinct rows, each repeated as often as there are of them, and three times."""
    count = data.n_vertices
    return count <= _HANDFUL and data.n_rows >= count * max(count, _OFTEN)
