"""A stream's time: arrivals, timestamps, the half-life, and the clock that fading reads."""

from datetime import timedelta
from typing import TypeAlias

import numpy as np

from chameleon.runtime.arrays import Floats
from chameleon.runtime.kernels import lean_kernel
from streaming.summaries.drift import BLOCK, horizon, new_history, record
from streaming.summaries.inputs import COUNTED, DATETIMES, TIME_KINDS, Times, check_number, seconds

HalfLife: TypeAlias = float | str | timedelta | np.timedelta64

SHORTEST_HALF_LIFE, LONGEST_HALF_LIFE = 100.0, 20_000.0  # in points, under "auto"
HORIZON_SHARE = 0.3  # the automatic half-life, as a share of the age at which the stream differs
_FASTEST_GROWTH = 1.5  # of the automatic half-life, at one review
_LIFETIME = 5.0  # of an average micro-cluster, in half-lives
_LONGEST_STEP = 200.0  # half-lives; a longer pause leaves no less, and would blunt the clock
_SEEN, _NEXT_REVIEW, _KIND, _TIME, _CLOCK, _HALF_LIFE, _REMEMBERED = range(7)


class Timeline:
    """Turns arrivals into times and clocks. `half_life` is infinite where nothing fades.

    Whatever adapts does so at reviews, which fall on fixed arrival counts, so that the way in
    which a stream is cut into batches changes nothing.
    """

    def __init__(self, half_life: HalfLife, n_features: int) -> None:
        self.automatic = isinstance(half_life, str) and half_life == "auto"
        self.needs_datetimes = isinstance(half_life, timedelta | np.timedelta64)
        length = seconds(half_life) if self.needs_datetimes else half_life
        check_number("half_life", length, above=0, others=("auto", np.inf))
        length = LONGEST_HALF_LIFE if self.automatic else length
        self.status = np.array([0, BLOCK, 0, -np.inf, 0, length, 1], dtype=np.float64)
        self.history = new_history(n_features if self.automatic else 0)

    @property
    def seen(self) -> int:
        return int(self.status[_SEEN])

    @property
    def time(self) -> float:
        return float(self.status[_TIME])

    @property
    def time_kind(self) -> int:
        return int(self.status[_KIND])

    @property
    def clock(self) -> float:
        return float(self.status[_CLOCK])

    @property
    def half_life(self) -> float:
        return float(self.status[_HALF_LIFE])

    @property
    def points_remembered(self) -> float:
        """About how many of the latest points the summary stands for, as of the last review."""
        return float(self.status[_REMEMBERED])

    @property
    def until_review(self) -> int:
        return int(self.status[_NEXT_REVIEW] - self.status[_SEEN])

    def accept(self, kind: int) -> None:
        """Raise unless this stream takes that kind of timestamp; the first kind settles it."""
        settled = int(self.status[_KIND])
        if self.needs_datetimes and kind != DATETIMES:
            raise ValueError(f"half_life is a duration and needs datetimes; got {TIME_KINDS[kind]}")
        if settled and kind != settled:
            raise ValueError(
                f"this stream began with {TIME_KINDS[settled]}; got {TIME_KINDS[kind]}"
            )
        self.status[_KIND] = kind

    def advance(self, points: Floats, given: Times) -> tuple[Floats, Floats]:
        """Return the times and clocks of the next points, at most `until_review` of them."""
        times, clocks = np.empty((2, len(points)))
        stamps = np.arange(self.seen + 1.0, self.seen + 1 + len(points)) if given is None else given
        _tick(self.status, stamps, self.automatic, times, clocks)
        if self.automatic:
            record(self.history, points, self.seen)
        return times, clocks

    def review_if_due(self) -> None:
        status, seen = self.status, self.seen
        if self.until_review:
            return
        if self.automatic:
            wanted = min(
                HORIZON_SHARE * horizon(self.history, seen), _FASTEST_GROWTH * self.half_life
            )
            status[_HALF_LIFE] = min(max(wanted, SHORTEST_HALF_LIFE), LONGEST_HALF_LIFE)
            status[_REMEMBERED] = min(_LIFETIME * self.half_life, seen)
        else:
            status[_REMEMBERED] = seen * _LIFETIME / max(self.clock, _LIFETIME)
        changing = self.automatic and status[_REMEMBERED] < 25 * BLOCK
        status[_NEXT_REVIEW] += BLOCK if changing else 4 * BLOCK

    def join(self, other: "Timeline") -> float:
        """Count another shard's points too, and return that shard's clock at the joint time."""
        kind, other_clock = int(other.status[_KIND]), other.clock
        self.accept(kind)
        if kind == COUNTED:
            self.status[_TIME] = self.seen + other.seen
        else:
            latest = max(self.time, other.time)
            if not self.automatic:
                other_clock += min((latest - other.time) / other.half_life, _LONGEST_STEP)
                self.status[_CLOCK] += min((latest - self.time) / self.half_life, _LONGEST_STEP)
            self.status[_TIME] = latest
        self.status[_SEEN] += other.seen
        self.status[_NEXT_REVIEW] = (self.seen // BLOCK + 2) * BLOCK
        self.history.taken_at[self.history.taken_at > 0] += other.seen
        return other_clock

    def arrays(self) -> dict[str, Floats]:
        return {"status": self.status, **self.history._asdict()}


@lean_kernel
def _tick(status: Floats, stamps: Floats, by_arrival: bool, times: Floats, clocks: Floats) -> None:
    time, clock = status[_TIME] if status[_SEEN] else stamps[0], status[_CLOCK]
    for row in range(len(stamps)):
        now = max(time, stamps[row])  # a late point counts as arriving now
        clock += min((1.0 if by_arrival else now - time) / status[_HALF_LIFE], _LONGEST_STEP)
        time = times[row] = now
        clocks[row] = clock
    status[_TIME], status[_CLOCK] = time, clock
    status[_SEEN] += len(stamps)
