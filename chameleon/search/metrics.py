"""The named metrics. Most are a p-norm between rows that may first be moved to a sphere."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from chameleon.runtime.arrays import Floats
from chameleon.search.checks import refuse_rows

_MAX_P = 32  # higher powers of differences leave the range of float64
_SPHERE_GRID = 2.0**-44  # positions on a sphere snap to it, so that rounding splits no equal ones


def unchanged(values: Any) -> Any:
    return values


class Metric(NamedTuple):
    p: float
    power: float = 1.0
    embed: Callable[[Any], Any] = unchanged
    factor: float = 1.0  # the metric's value is factor * bend(norm) ** power
    bend: Callable[[Floats], Floats] = unchanged


def _snapped(values: Floats) -> Floats:
    return np.rint(values / _SPHERE_GRID) * _SPHERE_GRID


def _directions(X: Any) -> Any:
    # Dividing by the largest entry first makes proportional rows equal, and keeps squares in range.
    largest = abs(X).max(axis=1)
    largest = largest.toarray().ravel() if sparse.issparse(X) else largest
    refuse_rows(largest == 0, "is all zeros, so it has no cosine distance")
    if not sparse.issparse(X):
        X = _snapped(np.divide(X, largest[:, None], order="C"))
        return X / np.sqrt(np.einsum("ij,ij->i", X, X))[:, None]
    lengths = np.diff(X.indptr)
    values = _snapped(X.data / np.repeat(largest, lengths))
    values /= np.repeat(np.sqrt(np.add.reduceat(values**2, X.indptr[:-1])), lengths)
    return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)


def _globe_positions(X: Floats) -> Floats:
    if X.shape[1] != 2:
        raise ValueError(f"haversine needs 2 columns, latitude and longitude, got {X.shape[1]}.")
    latitude, longitude = X.T
    slack = 1 + 1e-6  # float32 rounds the poles outwards
    refuse_rows(
        (abs(latitude) > np.pi / 2 * slack) | (abs(longitude) > 2 * np.pi * slack),
        "is not (latitude, longitude) in radians: convert degrees with numpy.radians",
    )
    ring = np.cos(latitude)
    positions = [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]
    return _snapped(np.column_stack(positions))


def _arcs(chords: Floats) -> Floats:
    return 2 * np.arcsin(np.minimum(chords / 2, 1))


def _presences(X: Floats) -> Floats:
    return (X != 0).astype(np.float64)


def _deviations(X: Floats) -> Floats:
    refuse_rows(np.ptp(X, axis=1) == 0, "is constant, so it has no correlation distance")
    return _directions(X - X.mean(axis=1, keepdims=True))


def _shares(X: Floats) -> Floats:
    refuse_rows(X.min(axis=1) < 0, "has a negative value, so it has no jensenshannon distance")
    refuse_rows(X.max(axis=1) == 0, "is all zeros, so it has no jensenshannon distance")
    return _directions(X)


GIVEN = Metric(1)  # for distances that come ready-made: a cost is the distance itself
NAMED = {
    "euclidean": Metric(2),
    "l2": Metric(2),
    "sqeuclidean": Metric(2, power=2.0),
    "manhattan": Metric(1),
    "cityblock": Metric(1),
    "l1": Metric(1),
    "minkowski": Metric(2),
    "chebyshev": Metric(np.inf),
    "cosine": Metric(2, power=2.0, embed=_directions, factor=0.5),
    "haversine": Metric(2, embed=_globe_positions, bend=_arcs),
}
NORMS = {name for name, metric in NAMED.items() if metric == Metric(metric.p)}  # in the data's unit
_BOOLEAN = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
# Left to SciPy. Rows that a metric cannot tell apart are embedded alike, and so share a vertex.
SCIPY = {
    **dict.fromkeys(("braycurtis", "canberra", "hamming", "mahalanobis", "seuclidean"), GIVEN),
    **dict.fromkeys(_BOOLEAN, Metric(1, embed=_presences)),
    "correlation": Metric(1, power=2.0, embed=_deviations),
    "jensenshannon": Metric(1, embed=_shares),
}
_SPELLINGS = {
    "infinity": "chebyshev",
    "p": "minkowski",
    "matching": "hamming",
    "sokalmichener": "rogerstanimoto",
}
METRICS = (*NAMED, *sorted(SCIPY), *_SPELLINGS, "series", "dtw", "precomputed")
_PARAMETERS = {name: {"w"} for name in SCIPY} | {
    "jensenshannon": set(),
    "mahalanobis": {"VI"},
    "seuclidean": {"V"},
    "minkowski": {"p"},
    "series": {"normalize"},
    "dtw": {"band", "normalize"},
}


def checked_name(name: Any, params: Mapping[str, Any]) -> str:
    """The metric's name in the tables above."""
    if name not in METRICS:
        raise ValueError(f"Unknown metric {name!r}: use a callable or one of {', '.join(METRICS)}.")
    usual = _SPELLINGS.get(name, name)
    unknown = set(params) - _PARAMETERS.get(usual, set())
    if unknown:
        raise ValueError(f"The metric {name!r} takes no parameter {min(unknown)!r}.")
    return usual


def named_metric(name: str, params: Mapping[str, Any]) -> Metric:
    p = float(params.get("p", NAMED[name].p))
    if not (1 <= p <= _MAX_P or p == np.inf):
        raise ValueError(f"minkowski needs p from 1 to {_MAX_P}, or infinity, got {p}.")
    return NAMED[name]._replace(p=p)
