"""Levels, the tree, and the options that steer."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from chameleon import Chameleon
from chameleon.answers import Answers
from chameleon.cli import main
from chameleon.metrics import ari
from chameleon.recipe import Recipe

RNG = np.random.default_rng(0)
KINDS = RNG.permutation(np.arange(4).repeat([60, 50, 40, 30]))
POINTS = RNG.normal(np.array([[0, 0], [0, 25], [900, 0], [900, 25]])[KINDS])
NAMES = [f"p{row}" for row in range(len(KINDS))]
FRAME = pd.DataFrame(POINTS, columns=["x", "y"])
FIRSTS = np.unique(KINDS, return_index=True)[1]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def clustered(frame, options):
    frame.to_csv("in.csv", index=False)
    assert main(["cluster", "in.csv", "-o", "out.csv", *options.split()]) == 0
    return pd.read_csv("out.csv")


def leaves():
    return sorted(re.findall(r"[(,]([^(),:]+):", Path("t.nwk").read_text()))


def test_levels_are_written_described_drawn_and_predicted(capfd):
    files = "--levels-table levels.csv --levels-plot levels.svg --save model"
    out = clustered(FRAME.assign(level_0=NAMES), f"--levels {files}")
    assert "another level has 2 clusters" in capfd.readouterr().err
    assert list(out) == ["input_level_0", "cluster", "level_0", "level_1"]
    assert ari(KINDS // 2, out.level_0) == ari(KINDS, out.level_1) == 1
    table = pd.read_csv("levels.csv")
    assert list(table)[:4] == ["level", "cluster", "parent", "size"]
    assert table.parent.tolist() == [-1, -1, 0, 0, 1, 1] and table.set_apart_by[5].startswith("y ")
    assert "4 clusters" in Path("levels.svg").read_text()
    assert main(["predict", "model", "in.csv", "--levels", "-o", "again.csv"]) == 0
    pd.testing.assert_frame_equal(pd.read_csv("again.csv"), out)


def test_a_quiet_run_works_out_no_levels(monkeypatch):
    monkeypatch.setattr(Answers, "levels", property(lambda _: pytest.fail("levels were computed")))
    assert list(clustered(FRAME, "-q --save model")) == ["cluster"]


@pytest.mark.parametrize(
    ("frame", "options", "names"),
    [
        (FRAME, "", [str(row + 1) for row in range(180)]),
        (FRAME.assign(label=KINDS, z=POINTS[:, 0], name=NAMES), "--exclude z --keep", NAMES),
        (FRAME.assign(name=["p1", "", *NAMES[1:-1]]), "", ["p1#1", "#2", "p1#3", *NAMES[2:-1]]),
        (pd.DataFrame(cdist(POINTS, POINTS), columns=NAMES), "", NAMES),
    ],
)
def test_the_tree_names_its_leaves(frame, options, names):
    clustered(frame, f"--tree t.nwk {options}")
    assert leaves() == sorted(names)


@pytest.mark.parametrize(
    ("classes", "unknown"),
    [(["a", "A", "b", "b"], ""), ([3.0, 3.0, 7.0, 7.0], np.nan), ([0, 0, 1, 1], -1)],
)
def test_known_classes_steer_and_are_no_feature(classes, unknown):
    hints = [unknown] * len(KINDS)
    for row, name in zip(FIRSTS, classes, strict=True):
        hints[row] = name
    out = clustered(FRAME.assign(hint=hints), "--known hint --columns 1-3 --save model")
    assert ari(KINDS // 2, out.cluster) == 1
    assert Chameleon.load("model").preparation_.names == ["x", "y"]
    square = pd.DataFrame(cdist(POINTS, POINTS), columns=NAMES).assign(hint=hints)
    assert ari(KINDS // 2, clustered(square, "--known hint").cluster) == 1


@pytest.mark.parametrize("is_long", [False, True])
def test_series_have_levels_a_tree_and_known_classes(is_long):
    waves = np.sin(np.arange(20) * np.array([0.2, 0.6, 1.2])[np.arange(45) % 3, None])
    frame = pd.DataFrame(RNG.normal(waves, 0.05)).add_prefix("t")
    frame.iloc[0] = np.nan
    frame.insert(0, "name", NAMES[:45])
    frame["hint"] = ["", "a", "a", "b", *[""] * 41]
    if is_long:
        frame = frame.melt(["name", "hint"], var_name="time")
        frame["time"] = frame.time.str[1:]
    out = clustered(frame, "--metric series --known hint --levels --tree t.nwk")
    assert (out.loc[0, "cluster":] == -1).all() and leaves() == sorted(NAMES[1:45])
    assert ari(np.arange(1, 45) % 3 > 0, out.cluster[1:]) == 1


@pytest.mark.parametrize("size", ["45", "25%", "0.25"])
def test_a_least_size_holds(size):
    sizes = clustered(FRAME, f"--min-cluster-size {size}").cluster.value_counts()
    assert sorted(sizes) == [50, 60, 70]


def test_a_recipe_is_followed():
    shipped = Recipe.shipped()
    own = replace(shipped, constants=replace(shipped.constants, part_scale=0.2))
    own.save("own.npz")
    clustered(FRAME, "--recipe own.npz --save model")
    assert Chameleon.load("model").fit_.recipe.digest == own.digest != shipped.digest


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--known nothing", "nothing"),
        ("--known 1-2", "needs one column"),
        ("--known hint", "gives no row a class"),
        ("--known x --include x", "never clustered on"),
        ("--min-cluster-size 100 --clusters 2", "no room for 2 clusters"),
        ("--recipe in.csv", "recipe"),
        ("--tree in.csv", "is the input"),
    ],
)
def test_impossible_requests_are_named(options, words, capfd):
    FRAME.assign(hint="").to_csv("in.csv", index=False)
    assert main(["cluster", "in.csv", *options.split()]) == 1
    assert words in capfd.readouterr().err.splitlines()[-1]
