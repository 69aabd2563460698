"""What has become of the clusters: when each was born, and its weight over time."""

from dataclasses import dataclass, field

import numpy as np

from chameleon.runtime.arrays import Floats, Ints
from streaming.numbering import numbered

TIME, ID, WEIGHT = range(3)
_MOST_STEPS, _MOST_ENTRIES = 500, 10_000


@dataclass(eq=False)
class Ledger:
    births: dict[int, float] = field(default_factory=dict)  # of the living clusters
    # For each macro step, a row of TIME, ID and WEIGHT for noise and then for each cluster.
    steps: list[Floats] = field(default_factory=list)

    def record(self, time: float, ids: Ints, weights: Floats, mean_times: Floats) -> None:
        """Note a macro step, from each micro-cluster's cluster, weight and points' mean time."""
        names, groups, _ = numbered(np.r_[-1, ids])
        oldest = np.full(len(names), time)
        np.minimum.at(oldest, groups[1:], mean_times)
        living = zip(names[1:].tolist(), oldest[1:].tolist(), strict=True)
        self.births = {name: self.births.get(name, first) for name, first in living}
        totals = np.bincount(groups[1:], weights, len(names))
        self.steps.append(np.column_stack([np.full(len(names), time), names, totals]))
        if len(self.steps) > min(_MOST_STEPS, max(_MOST_ENTRIES // len(names), 4)):
            self._thin()

    def table(self) -> Floats:
        return np.concatenate([np.empty((0, 3)), *self.steps])

    def arrays(self) -> dict[str, Floats]:
        return {"births": np.array([*self.births.items()]).reshape(-1, 2), "steps": self.table()}

    def restore(self, births: Floats, steps: Floats) -> None:
        self.births = {int(name): time for name, time in births.tolist()}
        self.steps = np.split(steps, np.flatnonzero(steps[:, ID] < 0))[1:]

    def _thin(self) -> None:
        """Drop the step whose neighbours are closest in time, so that the rest stay spread out."""
        times = np.array([step[0, TIME] for step in self.steps])
        del self.steps[1 + int((times[2:] - times[:-2]).argmin())]
