"""Chooses the charts of a projection, so that regions far apart each get right lengths."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from chameleon.runtime.arrays import Ints
from streaming.trajectories.projection import Chart, centre_of, directions, square_directions

# Both are chords of a globe of radius 1.
_REACH = 1500 / 6371  # from a chart's centre, within which lengths are right to 1%
_LINK = 350 / 6371  # between squares of one region, so that no seam parts fixes within 190 km
_SLACK = 1.1  # a wide region gains too little from a centre of its own
_NOTABLE_SHARE = 0.01


def choose_charts(centre: tuple[float, float], squares: Ints, counts: Ints) -> list[Chart]:
    """Charts for squares that hold `counts` fixes. The first is at `centre`, and may be empty.

    A region of linked squares is never cut. It joins an earlier chart if one serves it well.
    """
    places = square_directions(squares)
    pairs = KDTree(places).query_pairs(_LINK, output_type="ndarray")
    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), (len(places),) * 2)
    regions = connected_components(links, directed=False)[1]
    charts = [Chart(centre, [])]
    for region in np.argsort(-np.bincount(regions, counts), kind="stable"):
        inside = regions == region
        own = Chart(centre_of(counts[inside] @ places[inside]), [])
        centres = directions(*np.transpose([chart.centre for chart in (*charts, own)]))
        reaches = np.linalg.norm(places[inside] - centres[:, None], axis=2).max(axis=1)
        chosen = np.argmax(reaches <= max(_REACH, _SLACK * reaches[-1]))
        if chosen == len(charts):
            charts.append(own)
        charts[chosen].squares.extend(squares[inside].tolist())
    return charts


def distortion_notes(charts: list[Chart], squares: Ints, counts: Ints) -> list[str]:
    """A caution if a region is too wide for any flat map. `squares` are sorted."""
    chords = np.empty(len(squares))
    for centre, own in charts:
        rows = np.searchsorted(squares, own)
        chords[rows] = np.linalg.norm(
            square_directions(squares[rows]) - directions(*centre), axis=1
        )
    if (share := counts[chords > _REACH].sum() / counts.sum()) < _NOTABLE_SHARE:
        return []
    error = 1 - np.sqrt(max(1 - chords.max() ** 2 / 4, 0))
    return [
        f"{share:.0%} of the fixes lie over 1,500 km from the middle of their region, where "
        f"lengths are off by up to {error:.0%}; --bounds takes one part at a time"
    ]
