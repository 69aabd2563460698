"""DenStream as the paper states it, keeping every point."""

import math

import numpy as np


class Group:
    def __init__(self, number, point, time):
        self.id, self.points, self.times, self.potential = number, [point], [time], False

    def measure(self, now, half_life, extra=None):
        """Weight, centre and radius, with an optional further point that arrives now."""
        points = np.array(self.points if extra is None else [*self.points, extra])
        times = np.array(self.times if extra is None else [*self.times, now])
        weights = 2.0 ** ((times - now) / half_life)
        centre = np.average(points, axis=0, weights=weights)
        squares = ((points - centre) ** 2).sum(axis=1)
        return weights.sum(), centre, math.sqrt(np.average(squares, weights=weights))


def denstream(points, times, epsilon, half_life, least, order=2):
    """Return the groups that are left at the end."""
    groups, made, prunings = [], 0, 0
    period = half_life * math.log2(least / (least - 1))
    for point, now in zip(points, times, strict=True):
        if (due := (now - times[0]) // period) > prunings:
            prunings = due
            groups = [g for g in groups if _survives(g, now, half_life, least, period)]
        for potential in (True, False):
            group = min(
                (g for g in groups if g.potential == potential),
                key=lambda g: np.linalg.norm(g.measure(now, half_life)[1] - point, order),
                default=None,
            )
            if group and group.measure(now, half_life, point)[2] <= epsilon:
                group.points.append(point)
                group.times.append(now)
                group.potential |= group.measure(now, half_life)[0] >= least
                break
        else:
            groups.append(Group(made, point, now))
            made += 1
    return groups


def _survives(group, now, half_life, least, period):
    age = now - group.times[0]
    expected = (2 ** (-(age + period) / half_life) - 1) / (2 ** (-period / half_life) - 1)
    return group.measure(now, half_life)[0] >= (least if group.potential else expected)
