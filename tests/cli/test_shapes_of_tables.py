"""Tables whose columns are not simply a point's coordinates."""

import io

import numpy as np
import pandas as pd
import pytest

from chameleon.cli import main
from chameleon.tables import cells

RNG = np.random.default_rng(0)
TRUTH = np.arange(30) % 3
VECTORS = (np.eye(8)[TRUTH] + RNG.normal(0, 0.05, (30, 8))).round(3)
NAMES = [f"item {row}" for row in range(30)]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def labels_and_messages(words):
        status, (out, err) = main([*words.split(), "-q"]), capsys.readouterr()
        assert status == 0, err
        return pd.read_csv(io.StringIO(out)), err

    return labels_and_messages


def is_right(labels, truth=TRUTH):
    return len(set(zip(labels, truth, strict=True))) == len(set(labels)) == len(set(truth))


WRITERS = {
    "Parquet": lambda frame: frame.to_parquet("in"),
    "CSV": lambda frame: frame.to_csv("in", index=False),
    "NumPy's text": lambda frame: frame.assign(v=list(VECTORS)).to_csv("in", index=False),
    "JSON lines": lambda frame: frame.to_json("in", orient="records", lines=True),
}


@pytest.mark.parametrize("form", WRITERS)
def test_a_column_of_lists_is_clustered_alone(run, form):
    words = RNG.integers(50, 900, 30)
    WRITERS[form](pd.DataFrame({"title": NAMES, "words": words, "v": VECTORS.tolist()}))
    out, err = run("cluster in --save model")
    assert list(out) == ["title", "words", "cluster"] and is_right(out.cluster)
    assert "left out words: beside the lists in v" in err
    assert run("predict model in")[0].equals(out)
    assert run("cluster in --columns v")[0].equals(out)
    assert list(run("cluster in --columns words")[0]) == ["title", "v", "cluster"]


DISTANCES = np.linalg.norm(VECTORS[:, None] - VECTORS, axis=2).round(3)
SQUARE, NUMBERS = pd.DataFrame(DISTANCES, NAMES, NAMES), np.arange(30) * 7 + 100


@pytest.mark.parametrize(
    "frame",
    [
        SQUARE,
        SQUARE.iloc[:, ::-1],
        SQUARE.where(np.tri(30, k=-1, dtype=bool)),
        pd.DataFrame(DISTANCES, NUMBERS, NUMBERS),
    ],
    ids=["full", "reordered", "triangle", "numbered"],
)
def test_a_table_of_distances_keeps_its_names(run, frame):
    frame.to_csv("in", sep="\t")
    out, err = run("cluster in")
    assert is_right(out.cluster) and out.iloc[:, 0].tolist() == frame.index.tolist()
    assert "read the table as distances" in err
    stated, err = run("cluster in --metric precomputed")
    assert stated.equals(out) and "as distances" not in err


def test_a_square_table_is_points_if_asked_or_if_it_holds_links(run, capsys):
    SQUARE.to_csv("in")
    assert "as distances" not in run("cluster in --metric euclidean")[1]
    ((SQUARE < 1) & (SQUARE > 0)).astype(int).to_csv("in")
    assert "as distances" not in run("cluster in")[1]
    SQUARE[:20].iloc[:, 5:].to_csv("in")
    assert main(["cluster", "in", "--metric", "precomputed"]) == 1
    assert "for each of the 20 rows" in capsys.readouterr().err


MONTHS = ["Jan", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug"]
DATES = [f"2019-{month:02}" for month in range(1, 9)]


@pytest.mark.parametrize("steps", [MONTHS, DATES])
@pytest.mark.parametrize("total", [None, "Total", "All of 2019"])
def test_an_id_and_a_sum_are_no_steps(run, steps, total):
    frame = pd.DataFrame(50 + 20 * VECTORS, columns=steps)
    if total:
        frame[total] = frame.sum(axis=1)
    frame.insert(0, "store", RNG.permutation(30) * 2999 + 10_000)
    frame.to_csv("in", index=False)
    out, err = run("cluster in --metric dtw --band 0")
    assert is_right(out.cluster) and out.store.equals(frame.store)
    assert list(out) == ["store", *[total] * bool(total), "cluster"] and "left out store" in err


def test_a_baseline_is_a_step(run):
    names = ["baseline", *(f"week {week}" for week in range(1, 8))]
    pd.DataFrame(VECTORS, columns=names).to_csv("in", index=False)
    assert list(run("cluster in --metric dtw --band 0")[0]) == ["cluster"]


def test_an_empty_series_is_named_and_a_row_of_units_skipped(run):
    frame = pd.DataFrame(VECTORS.copy(), pd.Index(NAMES, name="land"), range(2010, 2018))
    frame.iloc[6] = np.nan
    units = pd.DataFrame("%", pd.Index(["unit"], name="land"), frame.columns)
    pd.concat([units, frame]).to_csv("wide")
    frame.melt(ignore_index=False, var_name="year").to_csv("long")
    for words, name in [
        ("cluster long --metric dtw --band 0", "'item 6'"),
        ("cluster wide --metric dtw --band 0 --save model", "'item 6' (line 9)"),
        ("predict model wide", "'item 6' (line 9)"),
    ]:
        out, err = run(f"{words} --scores")
        assert out.cluster[6] == -1 and is_right(out.cluster.drop(6), np.delete(TRUTH, 6))
        assert f"no values in {name}" in err
    assert "skipped line 2: units" in err


def test_predict_leaves_out_a_row_of_sums(run):
    frame = pd.DataFrame(VECTORS + 1, NAMES).add_prefix("x")
    frame.loc["All"] = frame.sum()
    frame.to_csv("in")
    for words in ("cluster in --save model", "predict model in"):
        out, err = run(words)
        assert is_right(out.cluster) and "left out line 32" in err


def test_accents_are_one_however_they_are_encoded(run):
    kinds = ["caf\u00e9", "th\u00e9", "eau", "cafe\u0301", "the\u0301", "eau"] * 5
    frame = pd.DataFrame({"x": VECTORS[:, 0], "cat\u00e9gorie": kinds})
    frame.to_csv("in", index=False)
    out, _ = run("cluster in --include cate\u0301gorie --save model")
    assert is_right(out.cluster)
    frame.set_axis(["x", "cate\u0301gorie"], axis=1).to_csv("in", index=False)
    assert run("predict model in")[0].equals(out)


def test_predict_reads_each_name_a_few_times(run, monkeypatch):
    pd.DataFrame(np.tile(VECTORS, 25)).add_prefix("x").to_csv("in", index=False)
    run("cluster in --save model")
    pd.read_csv("in").rename(columns=str.upper).to_csv("in", index=False)
    names, folded = [], cells.folded
    monkeypatch.setattr(cells, "folded", lambda name: names.append(name) or folded(name))
    assert is_right(run("predict model in")[0].cluster)
    assert 200 <= len(names) < 10 * 200
