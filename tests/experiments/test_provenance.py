import importlib
import shutil
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from chameleon.experiments import Experiment, grid, run, sources
from chameleon.experiments.provenance import provenance, why_stale
from chameleon.recipe import Recipe
from paper.report.__main__ import staleness

FILES = {
    "study": """
from sklearn.cluster import KMeans
from chameleon.experiments import Experiment, Named, grid
from my_measure import measure
from my_stage import Stage

VARIANTS = {"plain": 1, "own": KMeans(init=Stage())}
EXPERIMENT = Experiment(measure, grid(variant=[Named(*each) for each in VARIANTS.items()]))
""",
    "my_measure": "def measure(variant):\n    import my_scale\n    return {'y': my_scale.BY}",
    "my_scale": "BY = 3",
    "my_stage": "import my_helper\nclass Stage:\n    def cut(self): return 10 + my_helper.MORE",
    "my_helper": "MORE = 5",
}
NOTEBOOK = """
from functools import cache
SCALE = {"by": 2, "names": {"a", "b"}}
class Stage:
    @property
    def size(self): return 10
@cache
def helper(n): return helper(n - 1) if n else 7
def measure(stage): return {"y": SCALE["by"] * helper(1) * stage.size}
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Writes the files with one edit, and returns their experiment."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in FILES:
            sys.modules.pop(name, None)

    def edited(old="", new=""):
        forget()
        for name, text in FILES.items():
            (tmp_path / f"{name}.py").write_text(text.replace(old, new))
        importlib.invalidate_caches()
        return importlib.import_module("study").EXPERIMENT

    yield edited
    forget()


def keys(experiment):
    found = provenance(experiment)
    return [(found.digest, key) for key in found.keys]


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("Stage())}", "Stage()), 'new': 2}", [True, True]),
        ("BY = 3", "BY  = 3  # a comment", [True, True]),
        ('"plain": 1', '"plain": 2', [False, True]),
        ("return 10", "return 11", [True, False]),
        ("MORE = 5", "MORE = 6", [True, False]),
        ("BY = 3", "BY = 4", [False, False]),
    ],
)
def test_an_edit_discards_the_cells_that_it_reaches(study, old, new, kept):
    before, after = keys(study()), keys(study(old, new))
    assert [key in after for key in before] == kept


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("SCALE = ", "\nunread = 1\nSCALE = ", True),
        ('"by": 2', '"by": 3', False),
        ("return 10", "return 11", False),
        ("else 7", "else 8", False),
    ],
)
def test_code_without_a_file_counts_by_its_content(old, new, kept):
    def cell_keys(text):
        exec(text, names := {"__name__": "a_notebook"})
        return keys(Experiment(names["measure"], grid(stage=names["Stage"]())))

    assert (cell_keys(NOTEBOOK) == cell_keys(NOTEBOOK.replace(old, new))) == kept


def test_a_measure_may_hold_what_cannot_be_pickled(tmp_path):
    lock = threading.Lock()
    experiment = Experiment(lambda x: {"y": lock.locked()}, grid(x=1))
    assert not run(experiment, tmp_path / "r.csv", n_jobs=1)["y"].item()


def test_every_file_of_our_packages_counts(tmp_path, monkeypatch):
    (folder := tmp_path / "chameleon" / "fitted").mkdir(parents=True)
    (start := folder.parent / "__init__.py").touch()
    monkeypatch.setattr(sys.modules["chameleon"], "__file__", str(start))
    (folder / "__pycache__").mkdir()
    digests = []
    for name, text in [("a.npz", "1"), ("a.npz", "2"), ("b.py", "3"), ("__pycache__/b.nbi", "")]:
        (folder / name).write_text(text)
        digests.append(sources.sources(["chameleon.metrics"]).code["chameleon"])
    assert len(set(digests)) == 3 and digests[2] == digests[3]


def test_a_table_is_stale_once_its_code_recipe_or_content_changes(study, tmp_path, monkeypatch):
    run(study(), table := tmp_path / "r.csv", n_jobs=1)
    assert why_stale(table) == []
    study("MORE = 5", "MORE = 6")
    assert staleness(tmp_path) == ["stale: r (code changed in my_helper)"]
    study()
    table.write_text(table.read_text().replace("3", "4"))
    assert why_stale(table) == ["its record describes another table"]
    digest = Recipe.shipped().digest
    monkeypatch.setattr(Recipe, "shipped", lambda: SimpleNamespace(digest="another"))
    assert f"it was made with the recipe {digest}" in why_stale(table)


def test_a_released_record_is_stale(tmp_path):
    shutil.copytree(Path(__file__).with_name("released"), tmp_path, dirs_exist_ok=True)
    assert staleness(tmp_path) == ["stale: sixths (its record names no recipe or code)"]
