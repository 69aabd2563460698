"""The parameters of the hotspot search."""

import math
from dataclasses import dataclass

import numpy as np

from chameleon.runtime.arrays import Floats

KNOT = 1852 / 3600  # m/s


@dataclass(frozen=True)
class Settings:
    """Seconds, metres and m/s. docs/hotspots.md explains each."""

    method: str = "chameleon"
    period: float = 86_400.0
    block: float = 10_800.0
    cell: float | None = None  # None follows the data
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
        """Which fixes are neither moored nor steaming. An unknown speed passes."""
        return ~((speeds < self.min_speed) | (speeds > self.max_speed))
