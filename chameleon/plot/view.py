"""Where rows are drawn."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_array

from chameleon.plot.style import canvas


class View(NamedTuple):
    """Where each row is drawn, and what the two axes mean."""

    xy: np.ndarray
    names: tuple[str, str]


def check_fitted(model: Any) -> None:
    if not hasattr(model, "linkage_"):
        raise NotFittedError(f"this {type(model).__name__} is not fitted yet; call fit first")


def fitted_view(model: Any, X: Any) -> View:
    check_fitted(model)
    return view_of(X, model.labels_)


def view_of(X: Any, labels: ArrayLike) -> View:
    points = check_array(X, accept_sparse="csr", dtype=np.float64, ensure_2d=False)
    points = points.reshape(-1, 1) if points.ndim == 1 else points
    n_rows, n_columns = points.shape
    if np.shape(labels) != (n_rows,):
        raise ValueError(f"X has {n_rows} rows, but the labels have shape {np.shape(labels)}")
    if sparse.issparse(points) and min(points.shape) <= 2:
        points = points.toarray()
    if n_columns > 2:
        return View(_principal_plane(points), ("principal component 1", "principal component 2"))
    names = [str(name) for name in getattr(X, "columns", ["column 1", "column 2"])]
    if n_columns == 1:
        return View(np.column_stack([points, np.arange(n_rows)]), (names[0], "row"))
    return View(points, (names[0], names[1]))


def _principal_plane(points: Any) -> np.ndarray:
    from sklearn.decomposition import PCA  # slow to import, and two columns do without

    n_rows = points.shape[0]
    some = points[np.random.default_rng(0).permutation(n_rows)[:20_000]]
    if not (some.max(axis=0) != some.min(axis=0)).sum():
        return np.zeros((n_rows, 2))
    # The default solver for tall data squares uncentred values, which fails far from the origin.
    solver = "arpack" if sparse.issparse(points) else "randomized"
    return PCA(2, svd_solver=solver, random_state=0).fit(some).transform(points)


def plane(view: View, ax: Axes | None, title: str) -> Axes:
    ax = canvas(ax, title)
    ax.set_xlabel(view.names[0], parse_math=False)
    ax.set_ylabel(view.names[1], parse_math=False)
    # True proportions show true distances, unless they would flatten the picture to a line.
    spans = np.ptp(view.xy, axis=0)
    if spans.max() < 6 * spans.min():
        ax.set_aspect("equal", adjustable="datalim")
    return ax
