import gzip
import hashlib
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest

from chameleon.datasets import load_public, public, public_names, public_suite

FILES = {
    "toy/line.data.gz": "".join(f"{i}\n" for i in range(30)),
    "toy/line.labels0.gz": "".join(f"{i + 1}\n" for i in range(30)),
    "toy/pair.data.gz": "0 0\n0 1\n9 9\n",
    "toy/pair.labels0.gz": "1\n1\n2\n",
    "toy/pair.labels1.gz": "1\n1\n0\n",
}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A toy suite in place of the real one, served on loopback, with an empty cache."""
    folder, checksums = tmp_path / "mirror" / public.SUITE, {}
    (folder / "toy").mkdir(parents=True)
    for name, text in FILES.items():
        (folder / name).write_bytes(gzip.compress(text.encode()))
        checksums[name] = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    monkeypatch.setattr(public, "_checksums", lambda: checksums)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(public, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("CHAMELEON_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("CHAMELEON_DATA", raising=False)
        monkeypatch.delenv("CHAMELEON_DATA_URL", raising=False)
        yield folder
        server.shutdown()


def test_download_gives_every_labelling_and_is_cached(mirror):
    points, references = load_public("toy/pair")
    assert points.tolist() == [[0, 0], [0, 1], [9, 9]]
    assert [labels.tolist() for labels in references] == [[0, 0, 1], [0, 0, -1]]
    (mirror / "toy/pair.data.gz").unlink()
    assert np.array_equal(load_public("toy/pair").points, points)


def test_a_corrupt_download_is_refused_and_not_kept(mirror, tmp_path):
    (mirror / "toy/pair.data.gz").write_bytes(gzip.compress(b"1 2\n"))
    with pytest.raises(ValueError, match="SHA256"):
        load_public("toy/pair")
    assert not list((tmp_path / "cache").rglob("*.gz"))


def test_base_url_can_be_overridden_and_a_failure_says_what_to_do(mirror, monkeypatch):
    monkeypatch.setenv("CHAMELEON_DATA_URL", public.BASE_URL + "missing")
    with pytest.raises(OSError, match=r"missing/toy/pair.*set CHAMELEON_DATA"):
        load_public("toy/pair")
    assert len(load_public("toy/pair", base_url=public.BASE_URL).points) == 3


def test_a_local_copy_is_checked_and_needs_no_download(mirror, monkeypatch, tmp_path):
    monkeypatch.setenv("CHAMELEON_DATA", str(mirror.parent))
    assert load_public("toy/line").points.shape == (30, 1)
    (mirror / "toy/line.data.gz").write_bytes(b"edited")
    with pytest.raises(ValueError, match="pinned SHA-256"):
        load_public("toy/line")
    assert not (tmp_path / "cache").exists()


def test_suite_is_filtered_by_size_and_shuffled_in_step(mirror):
    assert list(public_suite(max_rows=3)) == ["toy/pair"]
    points, (labels,) = public_suite()["toy/line"]
    assert np.array_equal(points[:, 0], labels) and (np.diff(labels) < 0).any()
    assert np.array_equal(points, public_suite(max_rows=None)["toy/line"].points)
    assert not np.array_equal(points, public_suite(seed=1)["toy/line"].points)


def test_an_unknown_name_is_refused(mirror):
    with pytest.raises(ValueError, match="public_names"):
        load_public("toy/absent")


def test_shipped_checksums_cover_points_and_labels_of_every_set():
    assert len(public_names()) == 76
    assert all(f"{name}.labels0.gz" in public._checksums() for name in public_names())


def test_real_set_from_a_local_copy():
    root = os.environ.get("CHAMELEON_DATA", "")
    needed = [file for file in public._checksums() if file.startswith("sipu/flame.")]
    if not root or not all(Path(root, public.SUITE, file).is_file() for file in needed):
        pytest.skip("CHAMELEON_DATA does not hold the public suite")
    points, references = load_public("sipu/flame")
    assert points.shape == (240, 2)
    assert [set(labels) for labels in references] == [{0, 1}, {-1, 0, 1}]
