"""Labels rows by the model as it stands soon after each arrives, before they can be forgotten."""

from typing import Any, NamedTuple

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from streaming.summaries.inputs import Times

_LONGEST_WAIT = 2.0  # half-lives, after which a lone point is pruned
_COLLAPSE = 4.0  # of the automatic half-life: the stream has changed, and its past is going
_FEWEST_ROWS = 100  # for each macro step


class Labelled(NamedTuple):
    """One entry for each row."""

    clusters: Ints
    micro_clusters: Ints
    outlier_scores: Floats | None


def learn_and_label(model: Any, points: Floats, times: Times, with_scores: bool) -> Labelled:
    """`model` is a stream that has admitted the rows."""
    intake, size = model._catch_up(), len(points)
    timeline, learned, labelled = intake.timeline, 0, 0
    times = None if times is None else timeline.without_spikes(times)
    found = Labelled(np.full(size, -1), np.full(size, -1), np.zeros(size) if with_scores else None)
    while labelled < size:
        due, half_life = timeline.clock + _LONGEST_WAIT, timeline.half_life
        while learned < size and timeline.half_life >= half_life / _COLLAPSE:
            half_life = timeline.half_life
            count = timeline.rows_until(due, None if times is None else times[learned:])
            if not (count := max(count, labelled + _FEWEST_ROWS - learned)):
                break
            rows = slice(learned, learned := min(learned + count, size))
            if found.outlier_scores is not None:
                found.outlier_scores[rows] = model._scores(points[rows])
            intake.add(points[rows], None if times is None else times[rows], model._learn)
            model._catch_up()
        rows, labelled = slice(labelled, learned), learned
        assigned = model._dense_clustering().assign(points[rows], None)
        found.micro_clusters[rows], found.clusters[rows] = assigned
    return found
