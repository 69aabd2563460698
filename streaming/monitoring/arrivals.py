"""Labels rows by the model as it stands soon after each arrives, before they can be forgotten."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from streaming.macro.clustering import Clustering
from streaming.state import StreamState
from streaming.summaries.inputs import Times

_LONGEST_WAIT = 2.0  # half-lives, after which a lone point is pruned
_COLLAPSE = 4.0  # of the automatic half-life: the stream has changed, and its past is going
_FEWEST_ROWS = 100  # for each macro step


class Labelled(NamedTuple):
    """One entry for each row."""

    clusters: Ints
    micro_clusters: Ints
    outlier_scores: Floats | None


def learn_and_label(
    state: StreamState,
    clustering: Callable[[], Clustering],
    points: Floats,
    times: Times,
    with_scores: bool,
) -> Labelled:
    """The rows must have been admitted, and no others be waiting."""
    timeline, size = state.timeline, len(points)
    learned = labelled = 0
    times = None if times is None else timeline.without_spikes(times)
    found = Labelled(np.full(size, -1), np.full(size, -1), np.zeros(size) if with_scores else None)
    while labelled < size:
        due, half_life = timeline.clock + _LONGEST_WAIT, timeline.half_life
        while learned < size and timeline.half_life >= half_life / _COLLAPSE:
            half_life = timeline.half_life
            until_due = timeline.rows_until(due, None if times is None else times[learned:])
            count = max(until_due, labelled + _FEWEST_ROWS - learned)
            if not count:
                break
            rows = slice(learned, min(learned + count, size))
            if found.outlier_scores is not None:
                found.outlier_scores[rows] = state.outlier_scores(points[rows])
            state.intake.add(points[rows], None if times is None else times[rows])
            state.intake.catch_up()
            learned = rows.stop
        rows = slice(labelled, learned)
        found.micro_clusters[rows], found.clusters[rows] = clustering().assign(points[rows], None)
        labelled = learned
    return found
