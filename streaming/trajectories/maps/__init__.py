"""Maps as single web pages that open without a network."""

from streaming.trajectories.maps.features import write_feature_map
from streaming.trajectories.maps.tiles import Tiles

__all__ = ["Tiles", "write_feature_map"]
