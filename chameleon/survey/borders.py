"""Carries clusters of groups down to single vertices, by their neighbours and their places."""

import numpy as np

from chameleon.graph.groups import compact
from chameleon.graph.labellings import keeping, means
from chameleon.graph.structure import SEVERED, Graph, pulling
from chameleon.runtime.arrays import Csr, Floats, Ints
from chameleon.runtime.kernels import lean_vector_kernel
from chameleon.runtime.threads import map_ranges
from chameleon.search.coordinates import evenly_spaced
from chameleon.survey.proposals import discriminants
from chameleon.survey.sketch import covariance

_SAMPLE, _ROWS_PER_TASK = 5000, 8192
_SOME_TIE = 0.02  # added to each share of a vertex's ties, so that its place can outvote them
_MOST_BY_PLACE = 2.0  # log odds; beyond this, a Gaussian is trusted no further
_LEAST_KEPT = 0.5  # of a cluster's weight


def redrawn(
    graph: Graph, positions: Floats, labels: Ints, place_weight: float, passes: int
) -> Ints:
    """Every cluster survives."""
    labels, masses, ties = compact(labels.astype(np.int32)), graph.vertex_weights, pulling(graph)
    least, sample = _LEAST_KEPT * np.bincount(labels, masses), evenly_spaced(len(labels), _SAMPLE)
    for _ in range(passes):
        centres = means(labels, masses, positions)
        within = covariance(positions[sample] - centres[labels[sample]], masses[sample])
        slopes, intercepts = (place_weight * each for each in discriminants(centres, within))
        moved = _moved(ties.csr, positions, labels, np.ascontiguousarray(slopes), intercepts)
        labels = keeping(least, labels, moved, masses)
    return labels


def _moved(csr: Csr, positions: Floats, labels: Ints, slopes: Floats, intercepts: Floats) -> Ints:
    moved = labels.copy()

    def move(start: int, stop: int) -> None:
        ties = np.zeros(len(slopes))
        _choose(csr, positions, labels, slopes, intercepts, start, stop, ties, moved)

    map_ranges(move, len(labels), _ROWS_PER_TASK)
    return moved


@lean_vector_kernel
def _choose(
    csr: Csr,
    positions: Floats,
    labels: Ints,
    slopes: Floats,
    intercepts: Floats,
    start: int,
    stop: int,
    ties: Floats,
    moved: Ints,
) -> None:
    indptr, indices, weights = csr
    for vertex in range(start, stop):
        home, volume = labels[vertex], 0.0
        for edge in range(indptr[vertex], indptr[vertex + 1]):
            ties[labels[indices[edge]]] += weights[edge]
            volume += weights[edge]
        best_gain, home_tie, ties[home] = 0.0, ties[home] + _SOME_TIE * volume, 0.0
        for edge in range(indptr[vertex], indptr[vertex + 1]):
            other = labels[indices[edge]]
            if ties[other] > SEVERED:
                place = intercepts[other] - intercepts[home]
                for column in range(positions.shape[1]):
                    place += positions[vertex, column] * (
                        slopes[other, column] - slopes[home, column]
                    )
                gain = np.log((ties[other] + _SOME_TIE * volume) / home_tie)
                gain += min(max(place, -_MOST_BY_PLACE), _MOST_BY_PLACE)
                if gain > best_gain:
                    moved[vertex], best_gain = other, gain
            ties[other] = 0.0
