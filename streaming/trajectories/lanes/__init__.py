"""Shipping lanes, and the vessels that stray from them."""

from streaming.trajectories.lanes.lines import gravity_vectors
from streaming.trajectories.lanes.published import dbscansd, sampled_stopping_points
from streaming.trajectories.lanes.survey import Lanes, Published, find_lanes

__all__ = [
    "Lanes",
    "Published",
    "dbscansd",
    "find_lanes",
    "gravity_vectors",
    "sampled_stopping_points",
]
