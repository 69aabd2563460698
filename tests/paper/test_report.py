import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from chameleon.experiments import grid
from paper.report import manual
from paper.report.__main__ import PAPER, build
from paper.report.content import Content, gather, rounded, text
from paper.report.macro_steps import tuned
from paper.report.stages import STAGES, level_effects, variance_shares


@pytest.fixture(scope="module")
def content():
    return gather(PAPER / "results")


def test_the_readme_and_the_manual_agree_with_the_stored_results(content):
    assert "<!-- table: headline -->" in (PAPER.parent / "README.md").read_text("utf-8")
    assert not list(manual.outdated_pages(PAPER.parent, content)), "run `make paper`"


def test_an_outdated_table_is_found(tmp_path):
    content = Content(tmp_path, tables={"t": [["a"], ["2"]]})
    (page := tmp_path / "README.md").write_text("x\n<!-- table: t -->\n| 1 |\n<!-- end -->\ny")
    expected = "x\n<!-- table: t -->\n| a |\n| --- |\n| 2 |\n<!-- end -->\ny"
    assert manual.outdated_pages(tmp_path, content) == {page: expected}


def test_the_manuscript_builds_and_shows_every_figure(content, tmp_path):
    build(content, tmp_path)
    assert (tmp_path / "chameleon.pdf").read_bytes().startswith(b"%PDF")
    shown = re.findall(r'picture\("(\w+)"', (PAPER / "manuscript.typ").read_text("utf-8"))
    assert sorted(shown) == sorted(path.stem for path in (tmp_path / "figures").iterdir())


def test_results_with_failed_cells_are_refused(tmp_path):
    Path(tmp_path, "t.csv").write_text("x,error\n1,boom\n")
    with pytest.raises(ValueError, match="failed cells"):
        Content(tmp_path).results("t")


def test_planted_stage_effects_are_recovered():
    cells = pd.DataFrame(grid(**dict.fromkeys(STAGES, ("c", "a", "b")), block=("p", "q")))
    planted = {"a": 0.3, "b": -0.1, "c": -0.2}
    noise = np.random.default_rng(0).normal(0, 0.01, len(cells))
    cells["ari"] = cells["merging"].map(planted) + (cells["block"] == "p") + noise
    effects = level_effects(cells, "ari")
    assert effects.loc["merging", "mean"].to_dict() == pytest.approx(planted, abs=0.002)
    assert effects.drop("merging")["mean"].abs().max() < 0.002
    assert variance_shares(cells, "ari")["merging"] > 0.99


def test_tuning_never_sees_the_test_windows():
    trials = pd.DataFrame({"stream": "s", "count_given": True, "tuning_ari": [0.1, 0.9, 0.5]})
    assert tuned(trials.assign(ari=[1.0, 0.2, 0.8]), [])["ari"].item() == 0.2


def test_numbers_are_written_plainly():
    assert [rounded(v) for v in (0.012345, 9.996, 5_512_345.0)] == ["0.0123", "10.0", "5,510,000"]
    assert [text(v, "+.2f") for v in (-0.001, -0.5, np.nan)] == ["0.00", "\N{MINUS SIGN}0.50", ""]
