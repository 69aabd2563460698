import subprocess
import sys

import numba
import pytest

from chameleon.cli import head_start as module
from chameleon.cli.head_start import head_start
from chameleon.runtime.threads import thread_limit

# Prints the kernels of the later stages for which a real fit needs more than the rehearsal did.
MISSED = """
import gc, numba, numpy as np
from chameleon.cli.head_start import rehearse
from chameleon.cutting import JudgedCut
from chameleon.model import Model

def loaded():
    kernels = [k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher]
    return {(k.__module__, k.__name__, types) for k in kernels for types in k.signatures}

rehearse()
rehearsed = loaded()
Model().fit(np.random.default_rng(0).normal(size=(600, 2)) + 20 * (np.arange(600) % 3)[:, None])
Model(cutting=JudgedCut(always=True)).fit(np.random.default_rng(0).random((900, 2))).levels_
assert len(loaded()) > len(rehearsed) > 0
stages = ("chameleon.coarsening", "chameleon.refinement", "chameleon.merging", "chameleon.survey")
print(*(name for home, name, _ in loaded() - rehearsed if home.startswith(stages)))
"""


def test_the_rehearsal_compiles_the_types_that_a_fit_uses():
    assert subprocess.check_output([sys.executable, "-c", MISSED], text=True).split() == []


@pytest.fixture
def compile_something(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return lambda cache=True: numba.njit(cache=cache)(lambda: 1)()


@pytest.fixture
def started(monkeypatch):
    processes = []

    def idle_process():
        processes.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(30)"]))
        return processes[-1]

    monkeypatch.setattr(module, "_second_process", idle_process)
    return processes


def test_one_process_starts_on_compiling_and_ends_with_the_block(compile_something, started):
    with pytest.raises(KeyboardInterrupt), thread_limit(2), head_start(None):
        assert not started
        compile_something()
        compile_something(cache=False)
        assert [process.poll() for process in started] == [None]
        raise KeyboardInterrupt
    assert started[0].returncode not in (None, 0)


@pytest.mark.parametrize(
    ("cores", "jobs", "cache"), [(1, None, True), (1, 4, True), (2, 1, True), (2, None, False)]
)
def test_none_starts_without_a_core_or_a_cache(compile_something, started, cores, jobs, cache):
    with thread_limit(cores), head_start(jobs):
        compile_something(cache)
    assert not started


def test_a_failure_to_start_is_harmless(compile_something, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with thread_limit(2), head_start(None):
        assert compile_something() == 1


def test_the_process_stops_by_itself_once_the_command_is_gone(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with module._second_process() as process:
        process.stdin.close()
        assert process.wait() == 0
    assert not list(tmp_path.rglob("*.nbc"))
