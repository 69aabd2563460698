"""The data at a fixed resolution: a few hundred groups of vertices, however many rows there are.

So the survey's cost is bounded, and more rows from one source show it the same picture.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from chameleon.coarsening import Grouping
from chameleon.graph import UnionGraph
from chameleon.graph.approximate import ApproximateGraph
from chameleon.graph.geometry import MAX_COLUMNS
from chameleon.graph.groups import contract
from chameleon.graph.labellings import means
from chameleon.graph.modularity import volumes_of
from chameleon.graph.search import build_index
from chameleon.graph.structure import Graph, kernel_csr
from chameleon.runtime.arrays import Floats, Ints
from chameleon.search.coordinates import evenly_spaced, is_near

COLUMNS = 48
_SAMPLE = 10_000  # vertices, for a covariance
_RIDGE = 0.1  # of the mean variance
_MOST_POOLINGS = 4
_NEIGHBORS = {"plain": 15, "whitened": 10}
_FEW_COLUMNS = 4  # in these, directions alone would lose too much


class View(NamedTuple):
    """A graph over the groups. Volumes count the ties within a group too."""

    graph: Graph
    volumes: Floats


class Sketch(NamedTuple):
    of_vertex: Ints
    positions: Floats  # of the vertices, centred
    shares: Floats  # of all mass, in each group
    centres: Floats
    spreads: Floats  # the mean squared distance from the centre
    inner: Floats  # the covariance within groups
    densities: Floats
    views: dict[str, View]


def sketch_of(graph: Graph, size: int) -> Sketch | None:
    """About `size` groups. None if there are no positions, or they cannot be pooled."""
    if (positions := _positions(graph)) is None:
        return None
    masses, volumes = graph.vertex_weights / graph.vertex_weights.sum(), volumes_of(graph)
    positions = positions - masses @ positions
    if (groups := _groups(graph, positions, size)) is None:
        return None
    # By a measure of their own, so that results do not follow the index's order of vertices.
    groups = np.argsort(np.argsort(-np.bincount(groups, volumes))).astype(np.int32)[groups]
    shares, centres = np.bincount(groups, masses), means(groups, masses, positions)
    offsets, sample = positions - centres[groups], evenly_spaced(len(groups), _SAMPLE)
    spreads = np.bincount(groups, masses * np.einsum("ij,ij->i", offsets, offsets)) / shares
    geometry = graph.known_geometry()
    densities = np.bincount(groups, masses * geometry.log_density) / shares
    densities = geometry.density_unit * (densities - shares @ densities)

    # Neighbours differ by noise. In units of that, columns that tell clusters apart stand out.
    ties = graph.to_scipy()[sample].astype(np.float64)
    noise = covariance(positions[sample] - ties @ positions / volumes[sample, None], masses[sample])
    whitened = linalg.solve_triangular(np.linalg.cholesky(ridged(noise)), centres.T, lower=True).T
    places = {
        "plain": centres,
        "whitened": directions(whitened) if centres.shape[1] > _FEW_COLUMNS else whitened,
    }
    views = {"own": View(contract(graph, groups), np.bincount(groups, volumes))}
    views |= {name: _view(each, shares, _NEIGHBORS[name]) for name, each in places.items()}
    inner = covariance(offsets[sample], masses[sample])
    return Sketch(groups, positions, shares, centres, spreads, inner, densities, views)


def covariance(offsets: Floats, masses: Floats) -> Floats:
    return (offsets.T * masses) @ offsets / masses.sum()


def ridged(matrix: Floats) -> Floats:
    """A covariance that is safe to invert."""
    return matrix + np.eye(len(matrix)) * (_RIDGE * matrix.trace() / len(matrix) + 1e-9)


def directions(places: Floats) -> Floats:
    return places / (np.linalg.norm(places, axis=1, keepdims=True) + 1e-12)


def _positions(graph: Graph) -> Floats | None:
    geometry = graph.known_geometry()
    if geometry.points.shape[1] < MAX_COLUMNS or geometry.locate is None:
        return geometry.points if geometry.points.size else None
    positions = geometry.locate(COLUMNS)
    if positions is not None:  # a few far rows would decide every covariance
        squares = np.einsum("ij,ij->i", positions, positions)
        is_far = ~is_near(squares)
        positions[is_far] *= np.sqrt(squares[~is_far].max() / squares[is_far, None])
    return positions


def _groups(graph: Graph, positions: Floats, size: int) -> Ints | None:
    """Gaps stop the graph's own grouping, as between near copies; places then take over."""
    if graph.n_vertices <= size:
        return np.arange(graph.n_vertices, dtype=np.int32)
    groups = _grouped(graph, size)
    for _ in range(_MOST_POOLINGS):
        if groups.max() < 2 * size:
            return groups
        centres = means(groups, graph.vertex_weights, positions)
        probes = ApproximateGraph().probes_for(len(centres))
        nearby, of_group = _neighbor_graph(centres, 6, probes if centres.shape[1] > 16 else None)
        groups = _grouped(nearby, size)[of_group][groups]
    return None


def _grouped(graph: Graph, size: int) -> Ints:
    smallest = max(2, round(graph.n_vertices / (1.7 * size)))
    levels = Grouping(smallest).coarsen(graph, size // 4, np.random.default_rng(0))
    groups = np.arange(levels[-1].graph.n_vertices if levels else graph.n_vertices, dtype=np.int32)
    for level in reversed(levels):
        groups = groups[level.groups]
    return groups


def _neighbor_graph(places: Floats, k: int, probes: int | None = None) -> tuple[Graph, Ints]:
    index = build_index(places, probes=probes)
    graph = UnionGraph().build(index, np.ones(index.n_vertices), min(k, index.n_vertices - 1))
    return graph, index.vertex_of_row


def _view(places: Floats, shares: Floats, k: int) -> View:
    nearby, vertices = _neighbor_graph(places, min(k, 1 + len(places) // 5))
    pulls = np.sqrt(shares * len(shares))
    ties = sparse.csr_array(nearby.to_scipy()[vertices][:, vertices] * pulls * pulls[:, None])
    graph = Graph(*kernel_csr(ties), shares)
    return View(graph, volumes_of(graph) + 1e-12)
