import importlib
import sys

import pytest

from chameleon.experiments.fingerprint import fingerprint

STUDY = """
from functools import cache
from sklearn.cluster import KMeans
from chameleon.experiments import Experiment, Named, grid

SCALE = {"by": 1}
SCALE["by"] *= 2
SCALE["cells"] = grid(k=[7])

class Stage:
    def cut(self):
        return 10

@cache
def helper():
    return len(grid(inner=[1, 2]))

def measure(variant):
    return {"y": SCALE["by"] * helper()}

VARIANTS = {"plain": 1, "own": KMeans(init=Stage()), "lambda": lambda x: x + 5}
EXPERIMENT = Experiment(measure, grid(variant=[Named(*each) for each in VARIANTS.items()]))
"""
ANOTHER = "from chameleon.merging import FittedScore\nclass New: ...\n"
ANOTHER += 'VARIANTS = {"new": (New(), FittedScore(), lambda: 0),\n'


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("VARIANTS = {", ANOTHER, ["plain", "own", "lambda"]),
        ('"plain": 1', '"plain": 2', ["own", "lambda"]),
        ("return 10", "return 11", ["plain", "lambda"]),
        ("x + 5", "x + 6", ["plain", "own"]),
        ('{"by": 1}', '{"by": 3}', []),
        ("*= 2", "*= 3", []),
        ("[7]", "[8]", []),
        ("[1, 2]", "[1]", []),
    ],
)
def test_an_edit_discards_just_the_cells_that_it_reaches(tmp_path, monkeypatch, old, new, kept):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def keys(text):
        (tmp_path / "study.py").write_text(text)
        importlib.invalidate_caches()
        study = importlib.import_module("study")
        code = fingerprint(study.EXPERIMENT)
        del sys.modules["study"]
        return {name: (code.digest, k) for name, k in zip(study.VARIANTS, code.keys, strict=True)}

    before, after = keys(STUDY), keys(STUDY.replace(old, new))
    assert [name for name in before if before[name] == after[name]] == kept
