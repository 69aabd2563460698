"""Chameleon as the macro step, with the micro-clusters' weights and radii shaping its graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chameleon import Chameleon
from chameleon.graph.search import Index, Neighbors
from chameleon.graph.search.metrics import NORMS
from chameleon.graph.structure import Graph
from chameleon.pipeline import resolve
from chameleon.runtime.arrays import Floats, Ints
from chameleon.stages import GraphBuilder

FEWEST_VERTICES = 150  # a neighbour graph of fewer says too little
# Of the distance to the last neighbour. Where micro-clusters overlap, as merged shards' do, their
# full radii would make all neighbours equally far, and the data seem to have many dimensions.
_WIDEST_REACH = 0.1


def chameleon_labels(model: Chameleon, centres: Floats, weights: Floats, radii: Floats) -> Ints:
    """Label the micro-clusters. `model` is a copy, free to be changed."""
    points, masses, reaches, sources = vertices_for(centres, weights, radii)
    if isinstance(model.metric, str) and model.metric in NORMS:
        model.graph = MemberGraph(resolve("graph", model.graph), reaches)
    if model.n_clusters and not radii.all():
        model.n_clusters = min(model.n_clusters, len(np.unique(points, axis=0)))
    found = model.fit(points, sample_weight=masses).labels_
    labels = found[: len(centres)].copy()
    # A cluster of satellites alone takes the micro-cluster that gave it most of them.
    for missing in np.setdiff1d(found[found >= 0], labels) if model.n_clusters else ():
        spare = np.bincount(labels + 1)[labels + 1] > (labels >= 0)
        given = np.bincount(sources[found == missing], minlength=len(centres))
        labels[np.argmax(spare * (1 + given))] = missing
    return labels


def vertices_for(
    centres: Floats, weights: Floats, radii: Floats
) -> tuple[Floats, Floats, Floats, Ints]:
    """The centres and, if they are few, seeded points around the heavy ones.

    Return their positions, weights and radii, and the micro-cluster that each came from.
    """
    count, width = centres.shape
    totals = np.round(np.cumsum(weights) / weights.sum() * max(FEWEST_VERTICES - count, 0))
    sources = np.repeat(np.arange(count), np.diff(totals, prepend=0).astype(np.int64))
    offsets = np.random.default_rng(0).standard_normal((len(sources), width)) / np.sqrt(width)
    satellites = centres[sources] + radii[sources, None] * offsets
    sources = np.r_[np.arange(count), sources]
    pieces = np.bincount(sources)[sources]
    points = np.vstack([centres, satellites])
    return points, weights[sources] / pieces, radii[sources] / np.sqrt(pieces), sources


@dataclass(frozen=True)
class MemberGraph:
    """Builds the model's own kind of graph, on distances that allow for the radii."""

    builder: GraphBuilder
    radii: Floats

    def build(self, index: Index, vertex_weights: Floats, n_neighbors: int) -> Graph:
        reach = np.zeros(index.n_vertices, np.float32)
        reach[index.vertex_of_row] = np.minimum(self.radii / index.unit, 1e30)
        between_members: Any = _MemberIndex(index, reach)
        return self.builder.build(between_members, vertex_weights, n_neighbors)

    @property
    def mutual(self) -> bool:
        return getattr(self.builder, "mutual", False)

    @property
    def needs_check(self) -> bool:
        return getattr(self.builder, "needs_check", True)


class _MemberIndex:
    """Measures between members rather than centres: on average √(d² + rᵢ² + rⱼ²)."""

    def __init__(self, index: Index, reach: Floats) -> None:
        self._index, self._reach = index, reach

    def neighbors(self, k: int) -> Neighbors:
        indices, distances = self._index.neighbors(k)
        reach = np.minimum(self._reach, _WIDEST_REACH * distances[:, -1])
        distances = np.hypot(distances, np.hypot(reach[:, None], reach[indices]))
        order = np.argsort(distances, axis=1, kind="stable")
        return Neighbors(*(np.take_along_axis(a, order, axis=1) for a in (indices, distances)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._index, name)
