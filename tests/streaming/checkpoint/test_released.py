"""Checkpoints of releases 0.1.0 and, in `version2`, 0.2.0 keep opening. Never write them anew.

Each has learned the first 450 rows of `rows.csv`, which holds three generated blobs in turn.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from chameleon import Chameleon
from streaming import CluStream, ClusTree, DenStream
from streaming.cli import main

RELEASED = Path(__file__).parent / "released"
SECOND = RELEASED / "version2"
ANSWERS = json.loads((SECOND / "answers.json").read_text())
POINTS = np.loadtxt(RELEASED / "rows.csv", delimiter=",", skiprows=1)
TRUTH, LEARNED = np.arange(len(POINTS)) % 3, 450
MACROS = {"default": None, "noise": Chameleon(3, noise=True), "ward": Chameleon(merging="ward")}


def opened_whole(summary, path, copy):
    model = summary.load(path)
    assert model.n_seen_ == LEARNED and model.events_
    model.save(copy)
    with np.load(path) as stored, np.load(copy) as saved:
        for name, values in model.micro_clusters_._asdict().items():
            assert np.allclose(values, stored[f"clustering.{name}"], rtol=1e-12, atol=0)
        assert np.array_equal(model.micro_labels_, stored["clustering.labels"])
        for name in set(stored) - {"header"}:
            assert np.array_equal(saved[name], stored[name]), name
    return model


@pytest.mark.parametrize("macro", MACROS)
@pytest.mark.parametrize("summary", [DenStream, CluStream, ClusTree])
def test_a_model_opens_predicts_and_learns_on(summary, macro, tmp_path):
    path = RELEASED / f"{summary.__name__.lower()}-{macro}.npz"
    model = opened_whole(summary, path, tmp_path / "copy")
    assert repr(model.macro) == repr(MACROS[macro])
    assert np.array_equal(model.predict(model.micro_clusters_.centers), model.micro_labels_)
    assert adjusted_rand_score(TRUTH, model.predict(POINTS)) > 0.95
    assert (model.predict([[99, 99]])[0] == -1) == (macro == "noise")
    assert model.partial_fit(POINTS[LEARNED:]).n_seen_ == len(POINTS)
    assert adjusted_rand_score(TRUTH, model.predict(POINTS)) > 0.9


def test_the_command_resumes_with_its_scaling(tmp_path, capfd):
    state = shutil.copy(RELEASED / "command.npz", tmp_path)
    opened_whole(DenStream, state, tmp_path / "copy")
    options = ["--scale", "standard", "--window", "150", "--max-micro-clusters", "40"]
    assert main(["cluster", str(RELEASED / "rows.csv"), *options, "--checkpoint", state]) == 0
    labels = [line.split(",")[0] for line in capfd.readouterr().out.splitlines()]
    assert adjusted_rand_score(TRUTH[LEARNED:], labels) == 1
    assert DenStream.load(state).n_seen_ == len(POINTS)


def test_the_commands_checkpoint_takes_raw_rows():
    model = DenStream.load(RELEASED / "command.npz")
    assert adjusted_rand_score(TRUTH, model.predict(POINTS)) == 1
    means = [POINTS[each::3].mean(axis=0) for each in range(3)]
    assert np.allclose(model.describe().loc[model.predict(means), ["x0", "x1"]], means, atol=0.3)


def test_a_stage_named_today_stays_named(tmp_path):
    DenStream(Chameleon(cutting="polished")).save(tmp_path / "state")
    assert DenStream.load(tmp_path / "state").macro.cutting == "polished"


@pytest.mark.parametrize("summary", [DenStream, CluStream, ClusTree])
def test_version_2_keeps_its_names_times_and_answers(summary, tmp_path):
    name, frame = summary.__name__.lower(), pd.DataFrame(POINTS[LEARNED:], columns=["x", "y"])
    model = opened_whole(summary, SECOND / f"{name}.npz", tmp_path / "copy")
    assert model.predict(frame[["y", "x"]]).tolist() == ANSWERS[name]["predict"]
    assert len(model.events_) == ANSWERS[name]["events"]
    assert model.history_["time"].dt.year.unique().tolist() == [2024]
    model.partial_fit(frame, timestamps=np.datetime64("2024-01-01T08:00"))
    assert model.n_seen_ == len(POINTS)


def test_the_command_resumes_from_version_2(tmp_path, capfd):
    state = shutil.copy(SECOND / "command.npz", tmp_path)
    model = opened_whole(DenStream, state, tmp_path / "copy")
    assert model.predict(POINTS[LEARNED:]).tolist() == ANSWERS["command"]["predict"]
    options = ["--scale", "standard", "--window", "150", "--max-micro-clusters", "40"]
    assert main(["cluster", str(RELEASED / "rows.csv"), *options, "--checkpoint", state]) == 0
    assert len(capfd.readouterr().out.splitlines()) == len(POINTS) - LEARNED
    assert DenStream.load(state).n_seen_ == len(POINTS)
