"""Lanes as Chameleon's clusters of position, course and speed, found through micro-clusters."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from chameleon import Chameleon
from chameleon.graph.groups import linked_groups
from chameleon.runtime.arrays import Floats, Ints
from streaming.summaries.denstream import DenStream
from streaming.trajectories.lanes.lines import (
    GravityVectors,
    course_of,
    gravity_vectors,
    progress_along,
    unit_vectors,
)
from streaming.trajectories.tracks import Fixes

# What counts as one unit of distance between fixes, beside a step along the lane.
_DEGREES, _SPEED_FACTOR = 30.0, 4.0
_NEAR_SHARE = 0.02  # a step is the typical distance to the nearest so many of all fixes
_SHORTEST_STEP, _SLICE = 50.0, 2.0  # metres; steps
_RADIUS, _REACH = 0.3, 1.0  # of a micro-cluster; and from one, for a fix to be in its lane
_SAMPLE, _SAMPLE_FOR_STEP = 200_000, 3000
_ONE_WAY = 0.6  # the length of the mean heading, below which a cluster runs both ways
_FORKED = 3.0  # steps: the width of a slice from which a cluster has branches, if it is uneven
_JOINED, _SAME_WAY = 3.5, 0.7  # steps from an end to a start; the cosine between their courses
_NEIGHBORS, _LINK = 10, 2.0  # micro-clusters farther apart than this are not of one lane


@dataclass(frozen=True)
class FoundLanes:
    lines: list[GravityVectors]
    step: float  # metres, between gravity vectors
    label: Callable[[Fixes], Ints]  # gives the lane of each fix, or -1


def chameleon_lanes(batches: Callable[[], Iterable[Fixes]]) -> FoundLanes:
    """Memory is bounded, as `batches` are read twice rather than kept."""
    if (sample := _sample(batches())) is None:
        return FoundLanes([], _SHORTEST_STEP, _no_lane)
    step = _step_of(sample.xy[:: 1 + len(sample.xy) // _SAMPLE_FOR_STEP])
    summary = DenStream(epsilon=_RADIUS, half_life=np.inf)
    for fixes in batches():
        summary.partial_fit(_features(fixes, step))
    centres, weights, *_ = summary.micro_clusters_
    if not len(weights):
        return FoundLanes([], step, _no_lane)
    tree, reach = KDTree(centres), _REACH * summary.epsilon_ / _RADIUS

    def nearest(features: Floats) -> Ints:
        return tree.query(features, distance_upper_bound=reach)[1]

    # A lane may be narrower than a micro-cluster, so its line is measured on fixes too.
    labels, lines, features = np.full(len(weights) + 1, -1), [], _features(sample, step)
    homes = nearest(features)
    for members in _end_to_end([*_stretches(centres, weights, step)], step):
        labels[members], own = len(lines), np.isin(homes, members)
        progress = np.zeros(len(weights))
        progress[members] = _progress(centres[members], step)
        rows, hosts = np.r_[centres[members], features[own]], np.r_[members, homes[own]]
        ahead = (rows - centres[hosts])[:, :2] * unit_vectors(course_of(centres[hosts, 2:4]))
        lines.append(_line(rows, None, progress[hosts] + step * ahead.sum(axis=1), step))
    return FoundLanes(lines, _SLICE * step, lambda fixes: labels[nearest(_features(fixes, step))])


def _no_lane(fixes: Fixes) -> Ints:
    return np.full(len(fixes.times), -1)


def _stretches(
    centres: Floats, weights: Floats, step: float
) -> Iterator[tuple[Ints, GravityVectors]]:
    """Chameleon's clusters, halved until each runs one way along one line."""
    found = Chameleon(noise=True).fit(centres, sample_weight=weights).labels_
    pending = [np.flatnonzero(found == cluster) for cluster in range(found.max() + 1)]
    while pending:
        for members in _pieces(centres, pending.pop()):
            line = _line(
                centres[members], weights[members], _progress(centres[members], step), step
            )
            headings = unit_vectors(course_of(centres[members, 2:4]))
            is_one_way = np.hypot(*np.average(headings, 0, weights[members])) >= _ONE_WAY
            if is_one_way and line.widths.max() <= max(_FORKED * step, 2 * np.median(line.widths)):
                yield members, line
            else:
                halves = Chameleon(2).fit(centres[members], sample_weight=weights[members]).labels_
                pending += [members[halves == 0], members[halves == 1]]


def _end_to_end(stretches: list[tuple[Ints, GravityVectors]], step: float) -> list[Ints]:
    """Join each stretch to the one that carries it on, as after a bend."""
    if not stretches:
        return []
    lines = [line for _, line in stretches]
    starts, ends = (np.array([line.xy[at] for line in lines]) for at in (0, -1))
    entries, exits = (unit_vectors([line.courses[at] for line in lines]) for at in (0, -1))
    links, is_entered = np.full(len(lines), -1, np.int32), np.zeros(len(lines), bool)
    pairs = KDTree(ends).sparse_distance_matrix(
        KDTree(starts), _JOINED * step, output_type="ndarray"
    )
    for before, after, _ in np.sort(pairs, order="v").tolist():
        heading, offset = (exits[before] + entries[after]) / 2, starts[after] - ends[before]
        is_ahead = offset @ heading > -step and abs(offset @ (heading[::-1] * [1, -1])) < step
        is_long = min(len(lines[before].xy), len(lines[after].xy)) > 1
        is_free = links[before] < 0 and not is_entered[after] and before != after
        if is_free and is_long and is_ahead and exits[before] @ entries[after] > _SAME_WAY:
            links[before], is_entered[after] = after, True
    groups = linked_groups(links)
    return [
        np.concatenate([stretches[each][0] for each in np.flatnonzero(groups == group)])
        for group in range(groups.max() + 1)
    ]


def _pieces(centres: Floats, members: Ints) -> list[Ints]:
    if len(members) < 2:
        return []
    distances, nearest = KDTree(centres[members]).query(centres[members], _NEIGHBORS)
    groups = linked_groups(np.where(distances <= _LINK, nearest, -1).astype(np.int32))
    return [members[groups == group] for group in np.flatnonzero(np.bincount(groups) > 1)]


def _features(fixes: Fixes, step: float) -> Floats:
    headings = unit_vectors(fixes.courses) / np.radians(_DEGREES)
    return np.column_stack(
        [fixes.xy / step, headings, np.log(fixes.speeds) / np.log(_SPEED_FACTOR)]
    )


def _progress(centres: Floats, step: float) -> Floats:
    return progress_along(step * centres[:, :2], course_of(centres[:, 2:4]), centres)


def _line(
    features: Floats, weights: Floats | None, progress: Floats, step: float
) -> GravityVectors:
    xy, speeds = step * features[:, :2], _SPEED_FACTOR ** features[:, 4]
    return gravity_vectors(
        xy, speeds, course_of(features[:, 2:4]), _SLICE * step, weights, progress
    )


def _sample(batches: Iterable[Fixes]) -> Fixes | None:
    """Evenly spaced fixes: whenever there are too many, every other one goes."""
    sample, stride, seen = None, 1, 0
    for fixes in batches:
        some, seen = fixes.taken(slice(-seen % stride, None, stride)), seen + len(fixes.xy)
        sample = Fixes.joined([sample, some]) if sample else some
        while len(sample.xy) > _SAMPLE:
            sample, stride = sample.taken(slice(None, None, 2)), 2 * stride
    return sample


def _step_of(xy: Floats) -> float:
    if len(xy) < 2:
        return _SHORTEST_STEP
    rank = min(max(int(_NEAR_SHARE * len(xy)), 10), len(xy))
    return max(float(np.median(KDTree(xy).query(xy, [rank])[0])), _SHORTEST_STEP)
