"""Search under the metrics that only SciPy's `cdist` computes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.blas import single_threaded_blas
from chameleon.search.all_pairs import AllPairsSearcher
from chameleon.search.keys import MIN_COST
from chameleon.search.metrics import SCIPY

_ROUNDING = 1e-7  # what may be left of a row's distance from itself


class ScipySearcher(AllPairsSearcher):
    def __init__(
        self, points: Floats, vertex_of_row: Ints, name: str, params: Mapping[str, Any]
    ) -> None:
        self.points, self.n_vertices, self.name = points, len(points), name
        self.first_rows = np.unique(vertex_of_row, return_index=True)[1]
        self.params = {k: np.array(v, np.float64) for k, v in params.items() if v is not None}
        if name in ("seuclidean", "mahalanobis") and not self.params:
            # Left to itself, cdist would estimate them anew from every block of queries.
            self.params = _spreads(points[np.sort(vertex_of_row)], name)

    def rows(self, vertices: slice | Ints) -> Floats:
        return self.points[vertices]

    def distances(self, queries: Floats) -> Floats:
        values = scipy.spatial.distance.cdist(queries, self.points, self.name, **self.params)
        if self.name == "jensenshannon":
            values[np.isnan(values)] = 0  # the root of a sum that rounded below zero
        if not np.isfinite(values).all():
            query, vertex = np.argwhere(~np.isfinite(values))[0]
            zeros = "" if self.points[vertex].any() else ", as it is all zeros"
            raise ValueError(
                f"Row {self.first_rows[vertex]} has no {self.name} distance to "
                f"{queries[query]}{zeros}: SciPy gives {values[query, vertex]}."
            )
        np.maximum(values, MIN_COST, out=values)
        # Only an equal row costs nothing. It is among the nearest, though not always at zero.
        for query, row in zip(queries, values, strict=True):
            nearest = np.flatnonzero(row <= row.min() + _ROUNDING)
            row[nearest[(self.points[nearest] == query).all(axis=1)]] = 0
        return values ** (1 / SCIPY[self.name].power)


@single_threaded_blas()
def _spreads(rows: Floats, name: str) -> dict[str, Floats]:
    """The parameters that `pdist` estimates, where constant or dependent columns do no harm."""
    varies, freedom = np.ptp(rows, axis=0) > 0, max(len(rows) - 1, 1)
    offsets = (rows - rows.mean(axis=0)) * varies
    variances = np.where(varies, (offsets**2).sum(axis=0) / freedom, 1)
    if name == "seuclidean":
        return {"V": variances}
    units = np.sqrt(variances)
    offsets /= units
    inverse = np.linalg.pinv(offsets.T @ offsets / freedom, 1e-12, hermitian=True)
    return {"VI": inverse / np.outer(units, units)}
