"""The problems that the networks learn from, as graphs and parts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from chameleon.coarsening import Grouping
from chameleon.datasets import sample_problem
from chameleon.graph import UnionGraph
from chameleon.graph.search import build_index
from chameleon.graph.structure import Graph
from chameleon.metrics import cluster_count
from chameleon.partitioning import CoarsestGroups
from chameleon.pipeline import fewest_parts
from chameleon.refinement import Greedy
from chameleon.runtime.arrays import Floats, Ints
from chameleon.search.members import between_members
from paper.experiments.fit_defaults.real_problems import real_problem
from paper.experiments.fit_defaults.wide_problems import (
    LIFELIKE_FAMILIES,
    WIDE_FAMILIES,
    blended,
    skewed_cloud,
)
from paper.experiments.real_sets import real_set
from streaming import CluStream, ClusTree, DenStream
from streaming.macro.stand_ins import stand_ins
from streaming.summaries.micro_clusters import MicroClusters

# The sources of generated problems; any other is a real set.
SHAPES, WIDE, LIFELIKE, SKEWED, BLENDED = "shapes", "wide", "lifelike", "skewed", "blended"
_FAMILIES = {
    WIDE: WIDE_FAMILIES,
    LIFELIKE: LIFELIKE_FAMILIES,
    SKEWED: (skewed_cloud,),
    BLENDED: (blended,),
}
NEIGHBOR_COUNTS = (5, 6, 6, 8, 8, 8, 10, 10, 10, 10, 12, 12, 12, 15, 20)
LARGE_EVERY = 30  # problems of shapes; these have 10,000 to 160,000 rows
REPEATED, RANDOMLY_WEIGHTED = 0.06, 0.05  # shares of the problems
SUMMARISED = 0.18  # the share that is seen through weighted micro-clusters
WITHOUT_POSITIONS = 0.06  # the share that stands for input such as sparse distances


class Job(NamedTuple):
    source: str
    seed: int

    @property
    def is_real(self) -> bool:
        return self.source not in (SHAPES, *_FAMILIES)


class Problem(NamedTuple):
    graph: Graph
    parts: Ints  # of each vertex
    vertices: Ints  # of each row
    truth: Ints  # of each row; noise is -1


def labelled_rows(job: Job, most_rows: float = 160_000) -> tuple[Floats, Ints]:
    rng = np.random.default_rng([job.seed, 1])
    if families := _FAMILIES.get(job.source):
        return families[job.seed % len(families)](rng)
    if job.is_real:
        return real_problem(*real_set(job.source)[:2], rng)
    is_large = job.seed % LARGE_EVERY == 0
    n_rows = int(10 ** rng.uniform(4, np.log10(most_rows))) if is_large else None
    return sample_problem(job.seed, n_rows)[1:]


def prepared_problem(job: Job) -> Problem:
    rng, (points, truth) = np.random.default_rng(job.seed), labelled_rows(job)
    if job.source == SHAPES and len(points) <= 10_000 and rng.random() < REPEATED:
        points, truth = _repeated(points, truth, rng)
    rows, weights, radii = np.arange(len(points)), np.ones(len(points)), None
    if rng.random() < RANDOMLY_WEIGHTED:
        weights = rng.lognormal(0, rng.uniform(0.2, 1.3), len(points))
    elif rng.random() < SUMMARISED and len(points) >= 300:
        centres, weights, radii = _summarised(points, rng)
        rows = KDTree(centres).query(points)[1]
        micro = MicroClusters(centres, weights, radii, np.arange(len(centres)))
        points, weights, radii, _ = stand_ins(micro, None)
    index = build_index(points)
    masses = np.bincount(index.vertex_of_row, weights)
    k = min(int(rng.choice(NEIGHBOR_COUNTS)), index.n_vertices - 1)
    lengths = index if radii is None else between_members(index, index.vertex_of_row, radii)
    graph = UnionGraph().build(lengths, masses / masses.mean(), k)
    if rng.random() < WITHOUT_POSITIONS:
        no_points = np.empty((graph.n_vertices, 0))
        graph = replace(graph, geometry=graph.known_geometry()._replace(points=no_points))
    fewest = fewest_parts(graph, cluster_count(truth) if job.seed % 2 else None)
    parts = CoarsestGroups().partition(graph, fewest, Grouping(), Greedy(), rng)
    known = truth >= (0 if job.is_real else -1)  # a real set's unlabelled rows are not noise
    return Problem(graph, parts, index.vertex_of_row[rows][known], truth[known])


def _summarised(points: Floats, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    half_life = len(points) * 10 ** rng.uniform(-0.7, 1)
    summaries = [
        DenStream(half_life=half_life),
        DenStream(half_life=half_life),
        ClusTree(half_life=half_life),
        CluStream(max_micro_clusters=int(min(10 ** rng.uniform(2.3, 3.3), len(points) / 2))),
    ]
    micro = summaries[rng.integers(len(summaries))].partial_fit(points).micro_clusters_
    if len(micro.weights) < 2:  # nothing was dense
        return points, np.ones(len(points)), np.zeros(len(points))
    return micro.centers, micro.weights, micro.radii


def _repeated(points: Floats, truth: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """The rows drawn again several times over, as exact copies or shaken a little."""
    again = rng.integers(len(points), size=int(len(points) * rng.uniform(0.5, 3)))
    draws = np.r_[np.arange(len(points)), again]
    jitter = rng.choice([0, 10 ** rng.uniform(-3, -2.5)]) * points.std(axis=0)
    return points[draws] + jitter * rng.standard_normal(points[draws].shape), truth[draws]
