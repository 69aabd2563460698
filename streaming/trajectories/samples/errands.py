"""Generated tracks whose stops are known."""

import numpy as np

from chameleon.runtime.arrays import Floats, Ints


def track_with_stops(
    seed: int, interval: float = 30, error: float = 10, n_stops: int = 12
) -> tuple[Floats, Floats, Ints]:
    """Metres, seconds, and each fix's stop or -1.

    Between stops of 6 to 40 minutes the vehicle drives, waits at lights and crawls along straight
    roads. Fixes have a normal `error` in metres, a few are wild, and some stretches are lost.
    """
    rng = np.random.default_rng(seed)
    legs = []  # seconds, metres a second, and the stop
    for stop in range(n_stops):
        for _ in range(rng.integers(2, 5)):
            legs.append((rng.uniform(100, 400), rng.uniform(5, 15), -1))
            if rng.random() < 0.4:
                legs.append((rng.uniform(20, 70), 0, -1))
            elif rng.random() < 0.4:
                legs.append((rng.uniform(400, 1200), rng.uniform(0.3, 1.5), -1))
        legs.append((rng.uniform(360, 2400), 0, stop))
    seconds, speeds, stops = np.transpose(legs)
    headings = np.cumsum(rng.normal(0, 0.8, len(legs)))
    ends = np.r_[0, seconds.cumsum()]
    corners = np.r_[0, (seconds * speeds * np.exp(1j * headings)).cumsum()]

    times = np.cumsum(interval * rng.uniform(0.8, 1.2, int(ends[-1] / interval)))
    times = times[times < ends[-1]]
    for start in rng.uniform(0, ends[-1], n_stops // 3):
        times = times[(times < start) | (times > start + rng.uniform(120, 600))]
    path = np.interp(times, ends, corners)
    errors = error * np.where(rng.random(len(times)) < 0.01, 15, 1)[:, None]
    xy = np.column_stack([path.real, path.imag]) + errors * rng.normal(size=(len(times), 2))
    return xy, times, stops[ends.searchsorted(times) - 1].astype(np.int64)
