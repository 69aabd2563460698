"""The interfaces of the stages. Any object with the right method can serve as one."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

if TYPE_CHECKING:  # the command reads STAGES before it loads any library
    import numpy as np

    from chameleon.graph.statistics import Statistics
    from chameleon.graph.structure import Graph
    from chameleon.runtime.arrays import Floats, Ints, Mask
    from chameleon.search.index import Index

# Each stage's name, as a parameter and as a package, and the method that an object must have.
STAGES = {
    "graph": "build",
    "coarsening": "coarsen",
    "partitioning": "partition",
    "refinement": "refine",
    "merging": "merge",
    "cutting": "cut",
    "noise": "find_noise",
}
SERIES_METRICS = ("series", "dtw")  # rows are series, of any length
EVEN_ODDS = math.log(2)  # in a calibrated tree, the merger rejects the merges above this height


class Input(NamedTuple):
    """What a stage's "auto" may know of the data."""

    metric: Any  # "adjacency" for a given graph
    n_clusters: int | None
    n_rows: int
    probed_columns: int  # 0 unless the rows allow an approximate search
    n_vertices: int = 0  # known once the rows are indexed


class Level(NamedTuple):
    """One step of coarsening.

    Attributes
    ----------
    groups : ndarray
        The coarse vertex of each finer vertex.
    graph : Graph
        The coarse graph.
    """

    groups: Ints
    graph: Graph


class Evidence(NamedTuple):
    """What the fitted score saw at each merge. Heights never fall, and so hide some of it."""

    log_odds: Floats  # against the merge
    ties: Floats  # the weight of the border that it closed


class Tree(NamedTuple):
    """The merges that join all parts into one cluster.

    Attributes
    ----------
    parts : ndarray of shape (n_vertices,)
        Each vertex's part.
    linkage : ndarray of shape (n_parts - 1, 4)
        In SciPy's format. The leaves are the parts, and heights never fall.
    statistics : Statistics, optional
        Of the parts, if merging measured them.
    calibrated : bool
        Whether heights are log(1 + the merger's odds against the merge).
    evidence : Evidence, optional
        What `FittedScore` judged each merge by, for `PolishedCut` to read.
    """

    parts: Ints
    linkage: Floats
    statistics: Statistics | None = None
    calibrated: bool = False
    evidence: Evidence | None = None


class GraphBuilder(Protocol):
    def build(self, index: Index, vertex_weights: Floats, n_neighbors: int) -> Graph:
        """Join and weigh the index's vertices, so that the graph is connected."""


@runtime_checkable
class MaybeMutual(Protocol):
    """What a builder may offer, to tell the rule for k which kind of graph it must connect."""

    @property
    def mutual(self) -> bool:
        """Whether an edge needs both of its ends to list each other."""


@runtime_checkable
class MaybeApproximate(Protocol):
    """What a builder may offer, to be given an approximate index."""

    def probes_for(self, n_rows: int) -> int | None:
        """How many cells a search should look in; None for an exact one."""


class Coarsener(Protocol):
    def coarsen(self, graph: Graph, fewest: int, rng: np.random.Generator) -> list[Level]:
        """Return ever coarser graphs, none with under `fewest` vertices; there may be none."""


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


class NoiseFinder(Protocol):
    def find_noise(self, graph: Graph, labels: Ints) -> Mask:
        """Return whether each vertex belongs to no cluster."""
