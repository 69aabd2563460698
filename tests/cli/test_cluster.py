import csv
import errno
import io
import os
import signal
import subprocess
import sys

import numba
import numpy as np
import pytest

from chameleon.cli import main
from chameleon.cli.command import compile_notice, output_file
from chameleon.runtime.files import written_whole

TRUTH = np.arange(150) % 3
POINTS = np.random.default_rng(0).normal(size=(150, 2)) + 20 * TRUTH[:, None]


def save(path, header, *columns):
    rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
    path.write_text("\n".join([header, *rows]))
    return path


@pytest.fixture
def blobs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ids = [f"{row * 7919 % 1000:04}" for row in range(150)]
    return save(tmp_path / "blobs.csv", "ID,x,y,note", ids, *POINTS.T, ["=1+1"] * 150)


@pytest.fixture
def cluster(capsys):
    def run(*arguments):
        try:
            status = main(["cluster", *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def finds(text, truth):
    labels = [row["cluster"] for row in rows_of(text)]
    return len(set(zip(labels, truth, strict=True))) == len(set(labels)) == len(set(truth))


def test_labels_come_in_input_order_beside_the_columns_left_out(blobs, cluster):
    status, out, err = cluster(blobs, "--clusters", 3)
    assert status == 0
    assert finds(out, TRUTH)
    assert out.startswith("ID,note,cluster\n0000,'=1+1,")
    assert "using 2 of 4 columns: x, y" in err
    assert "left out ID: named like an id" in err
    assert "found 3 clusters in 150 rows" in err


def test_files_are_written_and_quiet_is_quiet(blobs, cluster):
    pictures = ["--plot", "a.png", "--dendrogram", "b.svg", "--stages", "c.PNG"]
    assert cluster(blobs, "--clusters", 3, "-q", "-o", "out.csv", *pictures) == (0, "", "")
    made = {path.name: path.read_bytes() for path in blobs.parent.iterdir() if path != blobs}
    assert finds(made.pop("out.csv").decode(), TRUTH)
    starts = {name: content[:4] for name, content in made.items()}
    assert starts == {"a.png": b"\x89PNG", "b.svg": b"<?xm", "c.PNG": b"\x89PNG"}


def test_standard_input_with_an_earlier_cluster_column(tmp_path, cluster, monkeypatch):
    with save(tmp_path / "in.csv", "x,y,cluster", *POINTS.T, TRUTH).open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        _, out, _ = cluster("-", "--clusters", 3)
    assert out.startswith("input_cluster,cluster\n")
    assert finds(out, TRUTH)


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust"])
def test_scaling_lets_a_narrow_column_count(tmp_path, cluster, scale):
    wide = np.random.default_rng(1).random(150) * 1e6
    path = save(tmp_path / "in.csv", "x,y", wide, TRUTH + POINTS[:, 1] % 1 / 100)
    assert finds(cluster(path, "--clusters", 3, "--scale", scale)[1], TRUTH)
    assert not finds(cluster(path, "--clusters", 3)[1], TRUTH)


def test_haversine_takes_degrees_in_either_order_across_the_date_line(tmp_path, cluster):
    latitude, longitude = POINTS[:, 0], (POINTS[:, 1] + 360) % 360 - 180
    path = save(tmp_path / "in.csv", "Longitude,Latitude", longitude, latitude)
    assert finds(cluster(path, "--clusters", 3, "--metric", "haversine")[1], TRUTH)
    save(path, "a,b", longitude, latitude)
    assert "line 2, column 'a': " in cluster(path, "--metric", "haversine")[2]


def test_noise_is_minus_one(tmp_path, cluster):
    path = save(tmp_path / "in.csv", "x,y", *np.vstack([POINTS, [300, -300]]).T)
    assert rows_of(cluster(path, "--clusters", 3, "--noise")[1])[-1] == {"cluster": "-1"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "absent.csv: No such file"),
        ("blobs.csv -o absent/out.csv", "its folder does not exist"),
        ("blobs.csv -o .", "is a folder"),
        ("blobs.csv -o ./blobs.csv", "is the input"),
        ("blobs.csv --plot a.png --stages a.png", "two outputs"),
        ("blobs.csv --plot a.txt", "must end in .png"),
        ("blobs.csv --clusters 0", "not a whole number of 1 or more"),
        ("blobs.csv --encoding klingon", "not a known text encoding"),
        ("blobs.csv --columns x,z", "no column 'z'; the columns are ID, x, y, note"),
        ("blobs.csv -q --metric haversine --exclude y", "needs 2 columns, not 1"),
        ("blobs.csv --metric haversine --scale robust", "would distort"),
        ("blobs.csv -q --clusters 151 -o out.csv", "151"),
    ],
)
def test_an_error_is_one_line_and_touches_no_file(blobs, cluster, arguments, message):
    before = blobs.read_bytes()
    status, out, err = cluster(*arguments.split())
    assert status != 0
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert {path: path.read_bytes() for path in blobs.parent.iterdir()} == {blobs: before}


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (KeyboardInterrupt(), (130, "", "")),
        (OSError(errno.ENOSPC, "Disk full"), (1, "", "chameleon: error: out.csv: Disk full\n")),
    ],
)
def test_a_fault_while_writing_keeps_the_old_result(blobs, cluster, monkeypatch, fault, expected):
    def fail(_):
        raise fault

    old = blobs.with_name("out.csv")
    old.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    assert cluster(blobs, "-q", "-o", "out.csv") == expected
    assert old.read_text() == "old"
    assert set(blobs.parent.iterdir()) == {blobs, old}


def test_replacing_a_file_keeps_its_link_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with written_whole(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_closed_output_pipe_is_quiet(blobs):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "chameleon", "cluster", blobs, "--quiet"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "chameleon", "cluster", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--clusters" in done.stdout
    assert not {"numpy", "pyarrow", "numba"} & set(done.stderr.split())


def test_compiling_is_announced_once_and_only_when_it_happens():
    double, said = numba.njit(lambda x: 2 * x), []
    for _ in range(2):
        with compile_notice(said.append):
            assert (double(1), double(1.5)) == (2, 3)
    assert len(said) == 1


def test_sigterm_within_a_write_leaves_the_old_file_alone(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(SystemExit, match="143"), output_file(str(path)):
        signal.raise_signal(signal.SIGTERM)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
