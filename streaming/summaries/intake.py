"""How checked rows reach a summary: single ones wait in a queue, and all are timed on the way."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from chameleon.runtime.arrays import Floats
from streaming.summaries.inputs import Times
from streaming.summaries.timeline import Timeline

Learn: TypeAlias = Callable[[Floats, Floats, Floats], None]  # takes points, times and clocks

_QUEUE_LENGTH = 512  # single rows that wait, to share one call of the kernel


@dataclass(eq=False)
class Intake:
    settings: dict[str, Any]  # the summary's parameters, as the first row fixed them
    timeline: Timeline
    n_features: int
    names: list[Hashable] | None = None
    _queue: list[list[float]] = field(default_factory=list)

    @property
    def seen(self) -> int:
        return self.timeline.seen + len(self._queue)

    def check_settings(self, summary: Any) -> None:
        for name, fixed in self.settings.items():
            if (value := getattr(summary, name)) is not fixed and value != fixed:
                raise ValueError(f"{name} cannot change in mid-stream; call fit to start anew")

    def add_one(self, row: list[float], times: Times, learn: Learn) -> None:
        self._queue.append(row if times is None else [*row, times[0]])
        if len(self._queue) == _QUEUE_LENGTH:
            self.catch_up(learn)

    def catch_up(self, learn: Learn) -> None:
        if self._queue:
            rows, width = np.array(self._queue), self.n_features
            self._queue = []
            times = rows[:, width].copy() if rows.shape[1] > width else None
            self.add(np.ascontiguousarray(rows[:, :width]), times, learn)

    def add(self, points: Floats, given: Times, learn: Learn) -> None:
        """Learn the queue, and then these rows, pausing at each of the timeline's reviews."""
        self.catch_up(learn)
        timeline, start = self.timeline, 0
        while start < len(points):
            rows = slice(start, start + timeline.next_review - timeline.seen)
            times, clocks = timeline.advance(points[rows], None if given is None else given[rows])
            learn(points[rows], times, clocks)
            timeline.review_if_due()
            start = rows.stop
