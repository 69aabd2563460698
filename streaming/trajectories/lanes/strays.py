"""How far each fix strays from the lanes, and why."""

import numpy as np
from scipy.spatial import KDTree

from chameleon.runtime.arrays import Floats, Ints
from streaming.trajectories.lanes.lines import GravityVectors, unit_vectors
from streaming.trajectories.tracks import Fixes

REASONS = ("in a lane", "off the lanes", "against the flow", "too fast", "too slow")
USUAL, OFF, AGAINST, FAST, SLOW = range(len(REASONS))
_CANDIDATES = 12
_EDGE = 0.75  # of a lane's width, from its line: three standard deviations
_ALONG, _OPPOSED = 45.0, 120.0  # degrees
_USUAL_SPEEDS, _LEAST_SPREAD = 3.0, 0.1  # standard deviations; of log speeds
_FARTHEST = 8.0  # times the way to a lane's edge, from which a fix is as bad as can be


class Judge:
    def __init__(self, lines: list[GravityVectors], step: float) -> None:
        self._step = step
        self._vectors = GravityVectors(*map(np.concatenate, zip(*lines, strict=True)))
        widths = np.concatenate([np.maximum(line.widths, np.median(line.widths)) for line in lines])
        self._edges = np.maximum(_EDGE * widths, step / 4)
        spreads = [np.maximum(line.speed_spreads, np.median(line.speed_spreads)) for line in lines]
        self._spreads = np.maximum(np.concatenate(spreads), _LEAST_SPREAD)
        self._tree = KDTree(self._vectors.xy)

    def verdicts(self, fixes: Fixes) -> tuple[Ints, Floats]:
        """Each fix's place in REASONS, and how bad that is, from 0 to 1."""
        vectors = self._vectors
        near = self._tree.query(fixes.xy, range(1, min(_CANDIDATES, self._tree.n) + 1))[1]
        offsets = fixes.xy[:, None] - vectors.xy[near]
        along = np.abs((offsets * unit_vectors(vectors.courses)[near]).sum(axis=2))
        across = np.abs((offsets * unit_vectors(vectors.courses + 90)[near]).sum(axis=2))
        outside = np.hypot(across, np.maximum(along - self._step, 0)) / self._edges[near]
        turns = np.abs((fixes.courses[:, None] - vectors.courses[near] + 180) % 360 - 180)
        follows = (outside <= 1) & (turns <= _ALONG)
        # Opposite lanes lie side by side, so a fix may be within both: the nearer line judges.
        own_way = np.where(turns <= _ALONG, outside, np.inf).min(axis=1)
        other_way = np.where(turns >= _OPPOSED, outside, np.inf).min(axis=1)
        is_against = (other_way <= 1) & (own_way > np.minimum(other_way + 2 / 3, 1))

        deviations = np.log(fixes.speeds[:, None] / vectors.speeds[near]) / self._spreads[near]
        best = np.where(follows, np.abs(deviations), np.inf).argmin(axis=1)
        excess = deviations[np.arange(len(best)), best] / _USUAL_SPEEDS
        cases = [is_against, ~follows.any(axis=1), excess > 1, excess < -1]
        remoteness = np.log(np.maximum(outside.min(axis=1), 1)) / np.log(_FARTHEST)
        of_speed = np.minimum(0.25 * np.abs(excess), 0.5)
        of_way = 1 - 0.75 * np.minimum(other_way, 1) ** 2  # at its edge, as if just off the lane
        severities = [of_way, 0.25 + 0.65 * np.minimum(remoteness, 1), of_speed, of_speed]
        return np.select(cases, [AGAINST, OFF, FAST, SLOW], USUAL), np.select(
            cases, severities, 0.0
        )
