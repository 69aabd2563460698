import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from chameleon.experiments import Experiment, FailedCellsWarning, Named, grid, run
from chameleon.experiments.journal import open_journal
from chameleon.merging import FittedScore
from chameleon.runtime.workers import WorkerDiedError, completed
from streaming import DenStream


def logged_square(log, x, seed=0):
    with log.open("a") as file:
        file.write(f"{x}\n")
    return {"square": np.int64(x * x), "draw": np.random.default_rng(seed).random()}


def calls(log):
    return [int(line) for line in log.read_text().split()]


def test_results_are_tidy_and_the_file_holds_the_same(tmp_path):
    experiment = Experiment(partial(logged_square, tmp_path / "log"), grid(x=[3, 2], seed=[0, 1]))
    table = run(experiment, tmp_path / "new/squares.csv", n_jobs=1)
    assert list(table) == ["x", "seed", "square", "draw"]
    assert table["square"].tolist() == [9, 9, 4, 4]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "new/squares.csv"), table)
    record = json.loads((tmp_path / "new/squares.json").read_text())
    assert record["versions"]["numpy"] == np.__version__
    assert record["settings"] == ["x", "seed"]
    assert record["machines"][0]["cores"] >= 1


def test_only_new_settings_run_and_fresh_runs_all(tmp_path):
    measure, path = partial(logged_square, log := tmp_path / "log"), tmp_path / "r.csv"
    run(Experiment(measure, grid(x=[1, 2])), path, n_jobs=1)
    assert run(Experiment(measure, grid(x=[2, 3, 3])), path, n_jobs=1)["x"].tolist() == [2, 3, 3]
    assert calls(log) == [1, 2, 3]
    run(Experiment(measure, grid(x=[2])), path, n_jobs=1, fresh=True)
    assert calls(log) == [1, 2, 3, 2]


def test_a_changed_input_or_enclosed_value_discards_results(tmp_path):
    data, path = tmp_path / "data", tmp_path / "r.csv"

    def result(factor):
        def measure(x):
            return {"y": factor * x * int(data.read_text())}

        return run(Experiment(measure, grid(x=1), inputs=[data]), path, n_jobs=1)["y"].item()

    data.write_text("2")
    assert result(1) == 2
    data.write_text("3")
    assert (result(1), result(5)) == (3, 15)


def test_stage_objects_and_lambdas_are_told_apart(tmp_path):
    cells = grid(stage=[FittedScore(0.1), FittedScore(0.2)], f=[lambda x: x + 1, lambda x: x + 2])
    table = run(Experiment(lambda stage, f: {"y": f(stage.size_weight)}, cells), tmp_path / "r.csv")
    assert table["y"].tolist() == [1.1, 2.1, 1.2, 2.2]
    assert "size_weight=0.1" in table["stage"][0]


SCRIPT = """
import os, signal
from chameleon.experiments import Experiment, grid, run

def measure(x):
    from helper import FACTOR
    print(x, flush=True)
    if x == 2 and os.environ.get("DIE"):
        os.kill(os.getpid(), signal.SIGKILL)
    return {"y": FACTOR * x}

run(Experiment(measure, grid(x=range(4))), "r.csv", n_jobs=1)
"""


def test_a_killed_script_resumes_until_code_that_it_imports_changes(tmp_path):
    def launch(**env):
        done = subprocess.run(
            [sys.executable, "-B", "script.py"],
            cwd=tmp_path,
            env=os.environ | env,
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stdout.split()

    (tmp_path / "script.py").write_text(textwrap.dedent(SCRIPT))
    (helper := tmp_path / "helper.py").write_text("FACTOR = 10")
    assert launch(DIE="1") == (-signal.SIGKILL, ["0", "1", "2"])
    helper.write_text("FACTOR = 10  # a comment changes nothing")
    assert launch() == (0, ["2", "3"])
    helper.write_text("FACTOR = 7")
    assert launch() == (0, ["0", "1", "2", "3"])
    assert pd.read_csv(tmp_path / "r.csv")["y"].tolist() == [0, 7, 14, 21]


@pytest.fixture(params=["joblib", "dask"])
def backend(request):
    if request.param == "joblib":
        return {"n_jobs": 2}
    return {"dask": request.getfixturevalue("dask_client").scheduler.address}


def test_errors_and_crashes_cost_only_their_cell_and_are_tried_again(tmp_path, backend):
    mended, parent = tmp_path / "mended", os.getpid()

    def measure(x):
        if x == 1 and not mended.exists():
            raise ValueError("no good")
        if x == 3 and not mended.exists():
            os._exit(1)
        return [{"y": x, "elsewhere": os.getpid() != parent}]

    experiment = Experiment(measure, grid(x=range(6)))
    with pytest.warns(FailedCellsWarning, match="2 of 6 cells failed.*ValueError: no good"):
        table = run(experiment, tmp_path / "r.csv", **backend)
    assert table["y"].dropna().tolist() == [0, 2, 4, 5]
    assert table["error"][3].startswith("WorkerDiedError")
    failures = json.loads((tmp_path / "r.json").read_text())["failures"]
    assert [each["settings"] for each in failures] == [{"x": 1}, {"x": 3}]
    mended.touch()
    table = run(experiment, tmp_path / "r.csv", **backend)
    assert "error" not in table and table["elsewhere"].all()


def test_workers_give_the_results_of_this_process(tmp_path, backend):
    def measure(family, seed):
        from chameleon import cluster
        from chameleon.datasets import generate
        from chameleon.metrics import ari

        points, labels = generate(family, 400, seed=seed)
        return {"ari": ari(labels, cluster(points))}

    experiment = Experiment(measure, grid(family=["rings", "worms"], seed=range(2)))
    run(experiment, tmp_path / "here.csv", n_jobs=1)
    run(experiment, tmp_path / "there.csv", **backend)
    assert (tmp_path / "here.csv").read_bytes() == (tmp_path / "there.csv").read_bytes()


@pytest.mark.parametrize(
    ("result", "message"), [(0.5, "returns a dict"), ({"x": 1}, "named like a setting")]
)
def test_a_wrong_kind_of_result_is_named(tmp_path, result, message):
    with pytest.warns(FailedCellsWarning, match=message):
        run(Experiment(lambda x: result, grid(x=1)), tmp_path / "r.csv", n_jobs=1)


def test_text_does_not_become_a_formula_and_floats_can_be_shortened(tmp_path):
    experiment = Experiment(lambda name: {"y": 1 / 3}, grid(name="=1+1"))
    run(experiment, tmp_path / "r.csv", n_jobs=1, digits=2)
    assert (tmp_path / "r.csv").read_text() == "name,y\n'=1+1,0.33\n"


def test_a_busy_or_damaged_journal_is_named(tmp_path):
    experiment, journal = Experiment(lambda x: {"y": x}, grid(x=1)), tmp_path / ".r.journal"
    with open_journal(journal, "", False), pytest.raises(OSError, match="another run"):
        run(experiment, tmp_path / "r.csv")
    journal.write_text("not a database, but long enough to be read as one")
    with pytest.raises(OSError, match="delete it"):
        run(experiment, tmp_path / "r.csv")


def test_no_cluster_is_started_for_a_wrong_option(tmp_path):
    with pytest.raises(ValueError, match="Client or an address"):
        run(Experiment(lambda x: {"y": x}, grid(x=1)), tmp_path / "r.csv", dask=True)


def test_a_failure_is_told_before_the_next_cell_runs(tmp_path, capsys):
    def measure(error):
        print(f"running {error}", file=sys.stderr)
        return {"y": 1 / error}

    with pytest.warns(FailedCellsWarning, match="1 of 2 cells failed.*ZeroDivision"):
        table = run(Experiment(measure, grid(error=[0, 2])), tmp_path / "r.csv", n_jobs=1)
    assert "r: {'error': 0} failed with ZeroDivision" in capsys.readouterr().err.splitlines()[1]
    assert list(table) == ["error", "y", "error_"]
    assert table["error"].tolist() == [0, 2]


def test_an_endless_or_crashing_task_costs_only_itself():
    endless, crash = partial(sum, range(10**18)), partial(os._exit, 1)
    tasks = [partial(abs, -1), endless, crash, partial(abs, -2)]
    found = dict(completed(tasks, 2, time_limit=1))
    assert [type(found[i]) for i in range(4)] == [int, TimeoutError, WorkerDiedError, int]


@pytest.mark.parametrize("options", [{"time_limit": 0}, {"time_limit": 1, "dask": "unused"}])
def test_an_impossible_time_limit_is_refused(tmp_path, options):
    with pytest.raises(ValueError, match="time limit"):
        run(Experiment(lambda x: {"y": x}, grid(x=1)), tmp_path / "r.csv", **options)


def test_released_results_open_and_are_never_taken_for_current_ones(tmp_path):
    shutil.copytree(Path(__file__).with_name("released"), tmp_path, dirs_exist_ok=True)
    journal = (tmp_path / "sixths.journal").rename(tmp_path / ".sixths.journal")
    old = json.loads((tmp_path / "sixths.json").read_text())
    with open_journal(journal, old["fingerprint"], False) as kept:
        assert sorted(each.rows[0]["y"] for each in kept.outcomes().values()) == [2, 3, 6]
    table = run(Experiment(lambda x: {"y": x}, grid(x=[1, 2])), tmp_path / "sixths.csv", n_jobs=1)
    new = json.loads((tmp_path / "sixths.json").read_text())
    assert table["y"].tolist() == [1, 2]
    assert new.keys() > old.keys() and new["format_version"] == old["format_version"]


def learn_a_hundred(model, seed):
    return {"seen": model.partial_fit(np.random.default_rng(seed).random((100, 2))).n_seen_}


def test_cells_in_one_process_do_not_share_a_model(tmp_path):
    model = DenStream()
    as_setting = Experiment(learn_a_hundred, grid(model=[Named("Den", model)], seed=range(3)))
    in_measure = Experiment(partial(learn_a_hundred, model), grid(seed=range(3)))
    for experiment in as_setting, in_measure:
        table = run(experiment, tmp_path / "seen.csv", n_jobs=1, fresh=True)
        assert table["seen"].tolist() == [100] * 3
    assert model.n_seen_ == 0
