"""The interfaces of the stages. Any object with the right method can serve as one."""

from typing import NamedTuple, Protocol

import numpy as np

from chameleon.graph.search.index import Index
from chameleon.graph.statistics import Statistics
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats, Ints


class Level(NamedTuple):
    """One step of coarsening."""

    groups: Ints  # the coarse vertex of each finer vertex
    graph: Graph  # the coarse graph


class Tree(NamedTuple):
    """The merges that join all parts into one cluster."""

    parts: Ints  # of each vertex
    linkage: Floats  # SciPy's format; the leaves are the parts, and heights never fall
    statistics: Statistics | None = None  # of the parts, if merging measured them
    calibrated: bool = False  # whether heights are log(1 + odds against the merge)


class GraphBuilder(Protocol):
    def build(self, index: Index, vertex_weights: Floats, n_neighbors: int) -> Graph:
        """Join and weigh the index's vertices, so that the graph is connected."""


class Coarsener(Protocol):
    def coarsen(self, graph: Graph, fewest: int, rng: np.random.Generator) -> list[Level]:
        """Return ever coarser graphs, none with under `fewest` vertices."""


class Refiner(Protocol):
    def refine(self, graph: Graph, parts: Ints, heaviest: float) -> Ints:
        """Return parts with no larger a cut. None is emptied, or grows past weight `heaviest`."""


class Partitioner(Protocol):
    def partition(
        self,
        graph: Graph,
        fewest: int,
        coarsener: Coarsener,
        refiner: Refiner,
        rng: np.random.Generator,
    ) -> Ints:
        """Return each vertex's part, numbered from 0; there are at least `fewest` parts."""


class Merger(Protocol):
    def merge(self, graph: Graph, parts: Ints) -> Tree:
        """Join the parts, two at a time, until one cluster is left."""


class Cutter(Protocol):
    def cut(self, graph: Graph, tree: Tree, n_clusters: int | None) -> Ints:
        """Return each vertex's cluster: exactly `n_clusters` of them, unless that is None."""
