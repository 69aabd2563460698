"""The problems that a recipe learns from, taken through the first stages of the pipeline."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from chameleon.fitting import graph_of, input_of
from chameleon.graph.structure import Graph
from chameleon.graph.vertices import Rows
from chameleon.metrics import cluster_count
from chameleon.pipeline import Pipeline
from chameleon.recipe import Recipe
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.stopwatch import Stopwatch
from chameleon.training.families import Labelled

NEIGHBOR_COUNTS = (5, 6, 6, 6, 8, 8, 8, 10, 10, 12, 12, 12, 18, 18, 28)
RANDOMLY_WEIGHTED = 0.05  # shares of the problems
SUMMARISED = 0.18
WITHOUT_POSITIONS = 0.06  # these stand for input such as sparse distances


class Summary(NamedTuple):
    """Rows seen through fewer weighted points, as a stream's macro step sees them."""

    points: Floats
    weights: Floats
    radii: Floats | None
    of_row: Ints


Summariser = Callable[[Floats, Generator], Summary]


class Problem(NamedTuple):
    graph: Graph
    parts: Ints  # of each vertex
    vertices: Ints  # of each row
    truth: Ints  # of each row; noise is -1


def prepared(
    labelled: Labelled, rng: Generator, recipe: Recipe, summarise: Summariser | None, is_given: bool
) -> Problem:
    points, truth = labelled
    weights, radii, of_row = None, None, np.arange(len(points))
    if rng.random() < RANDOMLY_WEIGHTED:
        weights = rng.lognormal(0, rng.uniform(0.2, 1.3), len(points))
    elif rng.random() < SUMMARISED and summarise and len(points) >= 300:
        points, weights, radii, of_row = summarise(points, rng)
    rows = Rows(points, weights, "euclidean", None, None)
    pipeline = Pipeline({}, input_of(rows, None), Stopwatch(), recipe)
    k = int(rng.choice(NEIGHBOR_COUNTS))
    _, vertices, graph, _ = graph_of(
        rows, k if len(points) < 30_000 else min(k, 10), radii, pipeline
    )
    if rng.random() < WITHOUT_POSITIONS:
        geometry = graph.known_geometry()._replace(points=np.empty((graph.n_vertices, 0)))
        graph = replace(graph, geometry=geometry)
    parts = pipeline.split(graph, cluster_count(truth) if is_given else None, 0)
    return Problem(graph, parts, vertices.of_row[of_row], truth)
