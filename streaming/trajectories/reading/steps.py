"""Measures how well a grouping of fixes into tracks fits the way that vehicles move."""

from functools import cached_property

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from streaming.trajectories.projection import METRES_A_DEGREE, directions
from streaming.trajectories.reading.speeds import FASTEST

SHORTEST_LEAP = 300.0  # metres; less may be a receiver's noise
_AIRLINER, _QUICKEST_TURN = 350.0, 600.0  # m/s, and the seconds in which one might turn back
_FEWEST_RETURNS, _LEAPING_SHARE = 3, 0.2  # wild fixes make fewer than this share of steps


def in_metres(lon: Floats, lat: Floats) -> Floats:
    """Places from the Earth's centre, which need no projection to be compared."""
    return np.degrees(METRES_A_DEGREE) * directions(lon, lat)


class Steps:
    """From each fix to the next of its track. The fixes are in time order, and in metres."""

    def __init__(self, times: Floats, places: Floats, tracks: Ints) -> None:
        self.tracks, self.sizes = tracks, np.bincount(tracks)
        order = np.argsort(tracks, kind="stable")
        is_step = np.diff(tracks[order]) == 0
        self.starts, self.ends = order[:-1][is_step], order[1:][is_step]
        self._moves = places[self.ends] - places[self.starts]
        self.lengths = np.linalg.norm(self._moves, axis=1)
        gaps = times[self.ends] - times[self.starts]
        # Fixes with one stamp may be a whole tick of a coarse clock apart.
        gaps = np.maximum(gaps, gaps[gaps > 0].min() if gaps.any() else 1.0)
        reach = np.where(gaps > _QUICKEST_TURN, _AIRLINER, FASTEST) * gaps
        self.is_leap = self.lengths > np.maximum(reach, SHORTEST_LEAP)
        self.is_impossible = self.is_leap & (self.lengths > _AIRLINER * gaps)

    @property
    def mean_length(self) -> float:
        """Infinite if most fixes have no next, since those are no tracks."""
        are_tracks = 2 * len(self.lengths) >= len(self.tracks)
        return float(self.lengths.mean()) if are_tracks else np.inf

    @cached_property
    def returns(self) -> Ints:
        """For each track, the leaps that turn back on the one before. An aircraft's go on."""
        moves, owners = self._moves[self.is_leap], self.tracks[self.starts[self.is_leap]]
        is_return = ((moves[1:] * moves[:-1]).sum(axis=1) < 0) & (np.diff(owners) == 0)
        return np.bincount(owners[1:][is_return], minlength=len(self.sizes))

    @property
    def leaping(self) -> Ints:
        """The tracks that leap to and fro, as those of several vehicles do."""
        least = np.maximum(_FEWEST_RETURNS, _LEAPING_SHARE * self.sizes)
        return np.flatnonzero(self.returns >= least)

    @property
    def mostly_leaps(self) -> bool:
        return bool(2 * self.sizes[self.leaping].sum() > len(self.tracks))
