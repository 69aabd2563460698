"""The public benchmark suite `clustering-data-v1`, from a local copy or a pinned download."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

SUITE = "clustering-data-v1"
COMMIT = "27ac73a6fd331fb18181419838d2e753dd1b5f80"
BASE_URL = f"https://raw.githubusercontent.com/gagolews/{SUITE}/{COMMIT}/"
_POINTS_SUFFIX = ".data.gz"


class PublicSet(NamedTuple):
    """A data set with its reference labellings.

    Attributes
    ----------
    references : list of ndarray
        One or more labellings, with clusters from 0 and noise as -1.
    """

    points: np.ndarray
    references: list[np.ndarray]


def public_names() -> list[str]:
    """The name of every set, such as ``"sipu/flame"``. Needs no data and no network."""
    return [f.removesuffix(_POINTS_SUFFIX) for f in _checksums() if f.endswith(_POINTS_SUFFIX)]


def load_public(name: str, *, base_url: str | None = None) -> PublicSet:
    """Load one set, unscaled and in its published row order, which is often sorted by class.

    Files are read from ``$CHAMELEON_DATA/clustering-data-v1`` if they are there. Others are
    downloaded once into the user's cache. Every file is checked against its pinned SHA-256.

    Parameters
    ----------
    name : str
        One of `public_names`.
    base_url : str, optional
        Where to download from; by default ``$CHAMELEON_DATA_URL``, else the publisher's repository.
    """
    if name not in public_names():
        raise ValueError(f"unknown public set {name!r}; public_names() lists them")
    points = np.loadtxt(_locate(name + _POINTS_SUFFIX, base_url), ndmin=2)
    label_files = [file for file in _checksums() if file.startswith(f"{name}.labels")]
    # The suite counts clusters from 1 and marks noise with 0.
    references = [np.loadtxt(_locate(file, base_url), dtype=np.int64) - 1 for file in label_files]
    return PublicSet(points, references)


def public_suite(
    max_rows: int | None = 20_000, *, seed: int = 0, base_url: str | None = None
) -> dict[str, PublicSet]:
    """Load the sets, shuffled so that the order of their rows gives nothing away.

    Parameters
    ----------
    max_rows : int or None
        Larger sets are left out; None keeps all.
    base_url : str, optional
        As for `load_public`.

    References
    ----------
    Gagolewski, "A framework for benchmarking clustering algorithms", SoftwareX 20, 2022.
    """
    suite = {}
    for name in public_names():
        points, references = load_public(name, base_url=base_url)
        if max_rows is None or len(points) <= max_rows:
            order = np.random.default_rng(seed).permutation(len(points))
            suite[name] = PublicSet(points[order], [labels[order] for labels in references])
    return suite


@cache
def _checksums() -> dict[str, str]:
    listing = files("chameleon.datasets").joinpath("public_checksums.txt").read_text("ascii")
    return dict(line.split() for line in listing.splitlines())


def _locate(file: str, base_url: str | None) -> Path:
    import pooch  # Slow to import, and the generators do not need it.

    checksum, root = _checksums()[file], os.environ.get("CHAMELEON_DATA")
    # The user's copy is only ever read: pooch would overwrite a file that fails its check.
    if root and (local := Path(root, SUITE, file).expanduser()).is_file():
        if pooch.file_hash(str(local)) != checksum:
            raise ValueError(f"{local} does not match its pinned SHA-256; replace or remove it")
        return local
    store = pooch.create(
        path=Path(os.environ.get("CHAMELEON_CACHE") or pooch.os_cache("chameleon"), SUITE),
        base_url=base_url or os.environ.get("CHAMELEON_DATA_URL") or BASE_URL,
        registry={file: checksum},
    )
    try:
        return Path(store.fetch(file))
    except OSError as error:
        raise OSError(
            f"could not fetch {store.get_url(file)} ({error}); "
            f"to work offline, set CHAMELEON_DATA to a folder that holds a copy of {SUITE}/"
        ) from error
