"""The generated problems that the networks learn from, as graphs and parts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from chameleon.coarsening import Grouping
from chameleon.datasets import sample_problem
from chameleon.graph import UnionGraph
from chameleon.graph.search import build_index
from chameleon.graph.search.members import between_members
from chameleon.graph.structure import Graph
from chameleon.partitioning import CoarsestGroups
from chameleon.pipeline import fewest_parts
from chameleon.refinement import NoRefinement
from chameleon.runtime.arrays import Floats, Ints
from streaming import CluStream, ClusTree, DenStream
from streaming.macro.chameleon_step import vertices_for

NEIGHBOR_COUNTS = (6, 8, 10, 10, 10, 10, 12, 12, 12, 15, 20)
SIZE_WEIGHT = 0.7  # of the merge score, while examples are collected
LARGE_EVERY = 30  # problems; these have 10,000 to 160,000 rows
REPEATED, RANDOMLY_WEIGHTED = 0.08, 0.06  # shares of the problems
SUMMARISED = 0.2  # the share that is seen through weighted micro-clusters
WITHOUT_POSITIONS = 0.06  # the share that stands for input such as sparse distances


class Problem(NamedTuple):
    graph: Graph
    parts: Ints  # of each vertex
    vertices: Ints  # of each row
    truth: Ints  # of each row; noise is -1


def prepared_problem(seed: int) -> Problem:
    rng = np.random.default_rng(seed)
    n_rows = int(10 ** rng.uniform(4, 5.2)) if seed % LARGE_EVERY == 0 else None
    _, points, truth = sample_problem(seed, n_rows)
    if n_rows is None and rng.random() < REPEATED:
        points, truth = _repeated(points, truth, rng)
    rows, weights, radii = np.arange(len(points)), np.ones(len(points)), None
    if rng.random() < RANDOMLY_WEIGHTED:
        weights = rng.lognormal(0, rng.uniform(0.2, 1.3), len(points))
    elif rng.random() < SUMMARISED and len(points) >= 300:
        half_life = len(points) * 10 ** rng.uniform(-0.7, 1)
        summaries = [
            DenStream(half_life=half_life),
            DenStream(half_life=half_life),
            ClusTree(half_life=half_life),
            CluStream(max_micro_clusters=int(min(10 ** rng.uniform(2.3, 3.3), len(points) / 2))),
        ]
        micro = summaries[rng.integers(len(summaries))].partial_fit(points).micro_clusters_
        rows = KDTree(micro.centers).query(points)[1]
        points, weights, radii = vertices_for(micro.centers, micro.weights, micro.radii)[:3]
    index = build_index(points)
    masses = np.bincount(index.vertex_of_row, weights)
    k = min(int(rng.choice(NEIGHBOR_COUNTS)), index.n_vertices - 1)
    lengths = index if radii is None else between_members(index, index.vertex_of_row, radii)
    graph = UnionGraph().build(lengths, masses / masses.mean(), k)
    if rng.random() < WITHOUT_POSITIONS:
        no_points = np.empty((graph.n_vertices, 0))
        graph = replace(graph, geometry=graph.known_geometry()._replace(points=no_points))
    fewest = fewest_parts(graph, truth.max() + 1)
    parts = CoarsestGroups().partition(graph, fewest, Grouping(), NoRefinement(), rng)
    return Problem(graph, parts, index.vertex_of_row[rows], truth)


def _repeated(points: Floats, truth: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """The rows drawn again several times over, as exact copies or with a tiny jitter."""
    again = rng.integers(len(points), size=int(len(points) * rng.uniform(0.5, 3)))
    draws = np.r_[np.arange(len(points)), again]
    jitter = rng.choice([0, 10 ** rng.uniform(-6, -2.5)]) * points.std(axis=0)
    return points[draws] + jitter * rng.standard_normal(points[draws].shape), truth[draws]
