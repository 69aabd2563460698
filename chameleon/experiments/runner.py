"""Runs an experiment's cells, and writes the table of results and its record."""

import hashlib
import inspect
import json
import sys
import traceback
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from time import perf_counter
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from chameleon.experiments.design import Experiment, Named
from chameleon.experiments.journal import Outcome, open_journal
from chameleon.experiments.machine import this_machine
from chameleon.experiments.provenance import Provenance, provenance
from chameleon.recipe import Recipe
from chameleon.runtime.files import check_writable, written_whole
from chameleon.runtime.frames import as_pandas
from chameleon.runtime.threads import thread_limit
from chameleon.runtime.workers import completed
from chameleon.tables.writing import write_csv

FORMAT_VERSION = 1


class FailedCellsWarning(UserWarning):
    """Some cells raised an error, killed their worker or ran out of time."""


def run(
    experiment: Experiment,
    path: str | Path,
    *,
    n_jobs: int | None = None,
    dask: Any = None,
    time_limit: float | None = None,
    fresh: bool = False,
    progress: bool = True,
    digits: int | None = None,
) -> pd.DataFrame:
    """Run the cells that have no valid result yet, and return and store all the results.

    Parameters
    ----------
    path : path
        The CSV file to write. Its record of code, versions, hardware and failures goes beside it
        as ``NAME.json``, and finished cells are kept in ``.NAME.journal``.
    n_jobs : int, optional
        How many cells run at once; by default one for each core or Dask worker thread.
    dask : distributed.Client or str, optional
        An existing cluster, or its scheduler's address. Its workers need the same code and data.
    time_limit : float, optional
        The seconds after which a cell is stopped and counts as failed. Not with `dask`.
    fresh : bool
        Whether to discard the kept cells first.
    progress : bool
        Whether to show a progress bar, if standard error is a terminal.
    digits : int, optional
        The significant digits of floats in the file; by default all.

    Returns
    -------
    DataFrame
        A row for each that a cell returned, its settings first, in the order of the cells. A failed
        cell has one row, with its message under "error", and is tried again by the next run. If a
        setting is named "error", that column is `error_`. Each failure is also written to standard
        error when it happens.
    """
    path, cells = Path(path), list(experiment.cells)
    if path.suffix != ".csv":
        raise ValueError(f"the results' path must end in .csv; got {str(path)!r}")
    if not cells:
        raise ValueError("the experiment has no cells")
    path.parent.mkdir(parents=True, exist_ok=True)
    check_writable(path)
    code, error_column = provenance(experiment), _error_column(cells)
    keys = code.keys
    with open_journal(path.with_name(f".{path.stem}.journal"), code.digest, fresh) as journal:
        done = {key: outcome for key, outcome in journal.outcomes().items() if not outcome.error}
        due = list({k: cell for k, cell in zip(keys, cells, strict=True) if k not in done}.items())
        threads = None if experiment.timed else 1
        tasks = [partial(_run_cell, experiment.measure, cell, threads) for _, cell in due]
        bar = {"desc": path.stem, "unit": "cell", "disable": None if progress else True}
        with tqdm(total=len(cells), initial=len(cells) - len(due), **bar) as counter:
            at_once = 1 if experiment.timed else n_jobs
            for index, outcome in completed(tasks, at_once, dask, time_limit):
                if isinstance(outcome, Exception):
                    reason = f"{type(outcome).__name__}: {' '.join(str(outcome).split())}"
                    outcome = Outcome([], reason, 0, None)
                key, cell = due[index]
                journal.add(key, outcome)
                done[key] = outcome
                if outcome.error:
                    news = f"{path.stem}: {_plain(cell)} failed with {_message(outcome.error)}"
                    counter.write(news, file=sys.stderr)
                counter.update()
        outcomes = [done[key] for key in keys]
        table, text = _table(cells, outcomes), BytesIO()
        write_csv(text, list(table), [_column(table[name], digits) for name in table])
        record = _record(code, cells, outcomes, text.getvalue())
        with written_whole(path) as csv, written_whole(path.with_suffix(".json")) as notes:
            csv.write(text.getvalue())
            notes.write(json.dumps(record, indent=1).encode() + b"\n")
    if failures := record["failures"]:
        warnings.warn(
            f"{len(failures)} of {len(cells)} cells failed, the first with "
            f"{table[error_column].dropna().iloc[0]}; see {path.with_suffix('.json')}",
            FailedCellsWarning,
            stacklevel=2,
        )
    return table


def _run_cell(measure: Callable[..., Any], cell: Mapping[str, Any], threads: int | None) -> Outcome:
    start, rows, error = perf_counter(), [], None
    try:
        values = _own_copy({k: v.value if isinstance(v, Named) else v for k, v in cell.items()})
        measure, start = _own_copy(measure), perf_counter()
        with thread_limit(threads), threadpool_limits(threads):
            rows = _rows(measure(**values), cell)
    except Exception:
        error = traceback.format_exc()
    return Outcome(rows, error, perf_counter() - start, this_machine())


def _own_copy(value: Any) -> Any:
    """Cells that run in one process would otherwise share a model, and what it has learned."""
    return value if inspect.isfunction(value) else cloudpickle.loads(cloudpickle.dumps(value))


def _rows(result: Any, cell: Mapping[str, Any]) -> list[dict[str, Any]]:
    if isinstance(result := as_pandas(result), pd.DataFrame):
        result = result.to_dict("records")
    rows = [result] if isinstance(result, Mapping) or not np.iterable(result) else list(result)
    if not all(isinstance(row, Mapping) for row in rows):
        raise TypeError(f"a measure returns a dict, dicts or a DataFrame; got {result!r}")
    if taken := {name for row in rows for name in row} & {*cell, "error", _error_column([cell])}:
        raise ValueError(f"a figure cannot be named like a setting or 'error': {sorted(taken)}")
    return [_plain(row) for row in rows]


def _plain(row: Mapping[str, Any]) -> dict[str, Any]:
    """The row as JSON can hold it; objects become their text."""

    def plain(value: Any) -> Any:
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        if value is None or isinstance(value, str | int | float):
            return value
        return str(value.tolist() if isinstance(value, np.ndarray) else value)

    return {str(name): plain(value) for name, value in row.items()}


def _error_column(cells: list[Mapping[str, Any]]) -> str:
    name = "error"
    while any(name in cell for cell in cells):
        name += "_"
    return name


def _table(cells: list[Mapping[str, Any]], outcomes: list[Outcome]) -> pd.DataFrame:
    rows, error_column = [], _error_column(cells)
    for cell, outcome in zip(cells, outcomes, strict=True):
        figures = [{error_column: _message(outcome.error)}] if outcome.error else outcome.rows
        rows += [_plain(cell) | each for each in figures]
    table = pd.DataFrame(rows)
    settings = {name: None for cell in cells for name in cell}
    return table[sorted(table, key=lambda name: (name not in settings, name == error_column))]


def _column(values: pd.Series, digits: int | None) -> pa.Array:
    if not pd.api.types.is_numeric_dtype(values):
        return pa.array([None if pd.isna(each) else str(each) for each in values], pa.string())
    if digits and values.dtype.kind == "f":
        values = values.map(lambda each: each if each % 1 == 0 else float(f"{each:.{digits}g}"))
    return pa.array(values)


def _message(trace: str) -> str:
    """The exception's own lines: those after the last indented frame."""
    lines = trace.strip().splitlines()
    last_frame = max((i for i, line in enumerate(lines) if line.startswith("  File")), default=-1)
    return " ".join(line for line in lines[last_frame + 1 :] if not line.startswith("    "))


def _record(
    code: Provenance, cells: list[Mapping[str, Any]], outcomes: list[Outcome], csv: bytes
) -> dict[str, Any]:
    machines = {json.dumps(outcome.machine) for outcome in outcomes if outcome.machine}
    return {
        "format_version": FORMAT_VERSION,
        "settings": list({name: None for cell in cells for name in cell}),
        "cells": len(cells),
        "seconds": round(sum(outcome.seconds for outcome in outcomes), 1),
        "fingerprint": code.digest,
        "recipe": Recipe.shipped().digest,
        "code": code.sources.code,
        "table_sha256": hashlib.sha256(csv).hexdigest(),
        "versions": {
            "chameleon-clustering": version("chameleon-clustering"),
            **code.sources.libraries,
        },
        "machines": [json.loads(machine) for machine in sorted(machines)],
        "failures": [
            {"settings": _plain(cell), "traceback": outcome.error}
            for cell, outcome in zip(cells, outcomes, strict=True)
            if outcome.error
        ],
    }
