"""The real labelled sets: images, texts, cells and tables, from the user's own folder."""

import os
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np


class RealSet(NamedTuple):
    """One labelled real set.

    Attributes
    ----------
    points : ndarray of shape (n_rows, n_features)
        The rows.
    labels : ndarray of shape (n_rows,)
        The classes, from 0; unlabelled rows are -1.
    metric : str
        The distance that suits the points.
    """

    points: np.ndarray
    labels: np.ndarray
    metric: str


def real_folder() -> Path:
    return Path(os.environ.get("CHAMELEON_DATA", "data"), "real").expanduser()


def real_names() -> list[str]:
    """Return the sorted names of the sets that ``$CHAMELEON_DATA/real`` holds, or can be made from.

    Those named ``big_...`` are left out: they are for tests of scale, and never trained on.
    """
    from chameleon.datasets.real_recipes import RECIPES  # slow to import

    folder = real_folder()
    names = {path.stem for path in folder.glob("*.npz")}
    names |= {name for name, (package, _) in RECIPES.items() if (folder / package.file).is_file()}
    return sorted(name for name in names if not name.startswith("big_"))


def load_real(name: str) -> RealSet:
    """Load one real set from ``$CHAMELEON_DATA/real``, which is never written to.

    The set is read from ``NAME.npz``. Without that file, some sets are prepared from a package file
    in the same folder, which is checked against its pinned SHA-256.

    Parameters
    ----------
    name : str
        One of `real_names`, or the name of another ``.npz`` file of `X`, `y` and `metric`.

    Returns
    -------
    RealSet
        Tables are standardised, and rows under cosine distance have unit length.

    Raises
    ------
    FileNotFoundError
        If the set is missing. The message says how to get it.
    """
    # Slow to import, and the generators do not need them.
    from sklearn.preprocessing import StandardScaler, normalize

    from chameleon.datasets.real_recipes import RECIPES, prepared

    path = real_folder() / f"{name}.npz"
    if path.exists():
        points, labels, metric = _read(path)
    elif name in RECIPES:
        points, labels, metric = *prepared(name, path.parent), "euclidean"
    else:
        raise FileNotFoundError(
            f"{path} is missing. Set CHAMELEON_DATA to the folder that holds real/; "
            "real_names() lists its sets, and docs/datasets.md says how to make one"
        )
    points = StandardScaler().fit_transform(points) if name.startswith("table") else points
    return RealSet(normalize(points) if metric == "cosine" else points, labels, metric)


def _read(path: Path) -> RealSet:
    try:
        with np.load(path) as stored:
            points, labels, metric = stored["X"].astype(float), stored["y"], str(stored["metric"])
    except (KeyError, ValueError, TypeError, EOFError, BadZipFile) as error:
        raise ValueError(f"{path} must be an .npz file of X, y and metric: {error}") from error
    if points.ndim != 2 or labels.shape != points.shape[:1]:
        raise ValueError(f"{path}: X has shape {points.shape} and y {labels.shape}")
    if labels.dtype.kind not in "iuf" or not ((labels >= 0) & (labels % 1 == 0)).all():
        raise ValueError(f"{path}: y must number the classes from 1, with 0 for unlabelled rows")
    return RealSet(points, labels.astype(int) - 1, metric)
