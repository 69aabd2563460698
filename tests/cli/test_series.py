import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from chameleon import plot_series
from chameleon.cli import command, main
from chameleon.datasets.sample_series import sample_series

RNG = np.random.default_rng(0)
NAMES = ["=A1", "$x^$", *(f"land {i}" for i in range(28))]
VALUES = np.sin(np.arange(24) / 3) * (-1) ** np.arange(30)[:, None] + RNG.normal(0, 0.05, (30, 24))
MONTHS = [f"{2000 + step // 12}M{step % 12 + 1:02}" for step in range(24)]


def wide():
    frame = pd.DataFrame(
        VALUES.round(2), pd.Index(NAMES, name="GEO"), pd.Index(MONTHS, name="TIME")
    )
    frame.iloc[3, :2] = frame.iloc[4, 9] = np.nan
    return frame


def long():
    return wide().melt(ignore_index=False, value_name="Value").reset_index().assign(UNIT="%")


def clustered(tmp_path, capsys, frame, *options):
    frame.to_csv(path := tmp_path / "in.csv", index=False, na_rep=":")
    status = main(["cluster", str(path), "--clusters", "2", *options])
    out, err = capsys.readouterr()
    return pd.read_csv(io.StringIO(out)).set_index("GEO")["cluster"] if status == 0 else err


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (wide().reset_index(), ["--metric", "dtw", "--band", "20%", "--normalize"]),
        (long(), ["--metric", "dtw"]),
        (long().sample(frac=1, random_state=0), ["--metric", "dtw", "--band", "2"]),
        (long(), ["--series", "geo"]),
    ],
)
def test_wide_and_long_tables(tmp_path, capsys, frame, options):
    labels = clustered(tmp_path, capsys, frame, *options)[["'=A1", *NAMES[1:]]]
    assert (labels == labels.iloc[0]).tolist() == [True, False] * 15


def test_pictures(tmp_path, capsys):
    names = ("plot", "dendrogram", "stages")
    options = [word for name in names for word in (f"--{name}", str(tmp_path / f"{name}.svg"))]
    clustered(tmp_path, capsys, long(), "--metric", "dtw", *options)
    assert "land 27" in (tmp_path / "dendrogram.svg").read_text()
    assert "Cluster 1: 15 series" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (pd.concat([long(), long()[5:6]]), ["--series", "GEO"], "line 722"),
        (long().replace("2001M03", "2001M13"), ["--metric", "dtw"], "'2001M13'"),
        (
            long().astype({"Value": str}).replace(str(wide().iloc[7, 7]), "high"),
            ["--metric", "dtw"],
            "'high'",
        ),
        (
            long().assign(GEO=lambda t: t["GEO"].mask(t.index == 32, "LAND 0")),
            ["--metric", "dtw"],
            "line 34: 'LAND 0'",
        ),
        (wide().reset_index(), ["--band", "3"], "needs --metric dtw"),
    ],
)
def test_faults_are_named(tmp_path, capsys, frame, options, message):
    assert message in clustered(tmp_path, capsys, frame, *options)


def test_names_of_times_are_not_mathtext():
    with command.drawing():
        plot_series.series(pd.DataFrame([[1, 2]], columns=["$x^$", "b"]), [0]).canvas.draw()


def test_the_sample_is_current_and_falls_into_its_three_kinds(capsys):
    stored = Path(__file__).parents[2] / "datasets/series.csv"
    assert stored.read_text() == sample_series().to_csv(index=False, lineterminator="\n")
    assert main(["cluster", str(stored), "--metric", "dtw"]) == 0
    labels = pd.read_csv(io.StringIO(capsys.readouterr().out)).cluster.to_numpy().reshape(-1, 3)
    assert (labels == labels[0]).all() and len(set(labels[0])) == 3
