"""The parameters of the hotspot search."""

import math
from dataclasses import dataclass

import numpy as np

from chameleon.runtime.arrays import Floats
from streaming.trajectories.reading.columns import KNOT


@dataclass(frozen=True)
class Settings:
    """How hotspots are searched for.

    Parameters
    ----------
    method : {"chameleon", "kmeans"}
        The first gives connected, compact places. The second is the published way, whose areas may
        be scattered and wide.
    period : float
        Seconds. The search starts afresh at each multiple of this, in UTC.
    block : float
        Seconds. A return in a later block is a revisit.
    cell : float, optional
        The side in metres of a square that counts as one place. By default each period takes the
        finest of 125, 250 and 500 at which 60% of its positions are revisits, or else 1,000.
    confidence : float
        The paper's 1 - a, for the stopping rule.
    min_speed, max_speed : float
        In m/s; by default 0.5 and 6 knots. Slower is moored, and faster is steaming.

    References
    ----------
    Xu, Guan, Ma and Huang, "Hotspot mining of trajectory data based on K-means" (in Chinese),
    Computer and Modernization 2021(10).
    """

    method: str = "chameleon"
    period: float = 86_400.0
    block: float = 10_800.0
    cell: float | None = None
    confidence: float = 0.8
    min_speed: float = 0.5 * KNOT
    max_speed: float = 6 * KNOT

    def __post_init__(self) -> None:
        if self.method not in ("chameleon", "kmeans"):
            raise ValueError(f"method must be 'chameleon' or 'kmeans'; got {self.method!r}")
        if not 1 <= self.block < self.period < math.inf:
            raise ValueError("a block must last a second or more, and less than a period")
        # The corners of larger cells may fall off the globe.
        if self.cell is not None and not 1 <= self.cell <= 1e6:
            raise ValueError(f"a cell must be from 1 m to 1,000 km; got {self.cell:g} m")
        if not 0 <= self.confidence <= 1:
            raise ValueError(f"confidence must be from 0 to 1; got {self.confidence}")
        if not 0 <= self.min_speed <= self.max_speed:
            raise ValueError("the least speed must be from 0 to the greatest")

    def working(self, speeds: Floats) -> np.ndarray:
        """Which fixes are neither moored nor steaming. An unknown speed passes.

        Parameters
        ----------
        speeds : ndarray
            In m/s; NaN is unknown.
        """
        return ~((speeds < self.min_speed) | (speeds > self.max_speed))
