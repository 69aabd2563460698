"""Where vehicles stop, the places that those stops make, and the trips between places."""

from streaming.trajectories.stops.detection import cdbscan
from streaming.trajectories.stops.tables import find_stops, places, trips

__all__ = ["cdbscan", "find_stops", "places", "trips"]
