"""Cuts clusters of cells into places: the connected, compact area around each peak."""

from heapq import heappop, heappush

import numpy as np

from chameleon.runtime.arrays import Ints
from streaming.trajectories.hotspots.grid import SIDES, corners_of, neighbours_among

_LEVEL = 0.25  # of the peak's height
_DIP = 0.5  # of its height: a peak counts if the way to higher ground falls this low
_WIDEST = 40  # cells


def areas_around_peaks(cells: Ints, heights: Ints, clusters: Ints) -> Ints:
    """An area's number for each of the sorted cells, or -1. Areas do not touch, even at corners."""
    around, corners = neighbours_among(cells), corners_of(cells)
    around[clusters[around] < 0] = -1
    areas = np.full(len(cells) + 1, -1)  # the extra one answers for a missing neighbour

    def grown_from(peak: int) -> list[int]:
        """Highest cells first. Empty if the peak is only a shoulder of higher ground."""
        area, met, frontier = [], {peak, -1}, [(0, peak)]
        low = high = corners[peak]
        while frontier:
            cell = heappop(frontier)[1]
            low, high = np.minimum(low, corners[cell]), np.maximum(high, corners[cell])
            if (high - low).max() >= _WIDEST:
                break
            area.append(cell)
            if heights[cell] > heights[peak] or areas[around[cell]].max() >= 0:
                saddle = int(heights[area].argmin())
                return area[:saddle] if heights[area[saddle]] <= _DIP * heights[peak] else []
            for side in set(around[cell, SIDES].tolist()) - met:
                met.add(side)
                if heights[side] >= _LEVEL * heights[peak]:
                    heappush(frontier, (-heights[side], side))
        return area

    summits = heights >= np.where(around >= 0, heights[around], 0).max(axis=1)
    peaks = np.flatnonzero(summits & (clusters >= 0))
    for number, peak in enumerate(peaks[np.argsort(-heights[peaks], kind="stable")]):
        areas[grown_from(int(peak))] = number
    return areas[:-1]
