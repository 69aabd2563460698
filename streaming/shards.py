"""Summarises the shards of a stream in parallel, and merges the summaries."""

from collections.abc import Iterable
from functools import partial
from typing import Any, TypeVar

from sklearn.base import clone

from chameleon.runtime.workers import WorkerDiedError, completed
from streaming.base import StreamClusterer
from streaming.evaluation.windows import learn, windows

Model = TypeVar("Model", bound=StreamClusterer)
_BATCH_ROWS = 100_000


def summarise_shards(
    model: Model, shards: Iterable[Any], *, n_jobs: int | None = None, dask: Any = None
) -> Model:
    """Return a new model like `model` that summarises all the shards.

    Parameters
    ----------
    model : DenStream, CluStream or ClusTree
        Gives the settings and the macro step, and is not changed.
    shards : iterable
        Each is a table, a list of batches as for `evaluate`, or a function that returns or yields
        them. A function runs on the worker, so its rows never pass through this process.
    n_jobs : int, optional
        How many shards are read at once; by default one for each core or Dask worker thread.
    dask : distributed.Client or str, optional
        An existing cluster, or its scheduler's address, in place of local processes.
    """
    tasks = [partial(_summarise, clone(model), *shard) for shard in enumerate(shards)]
    if not tasks:
        raise ValueError("there is no shard to summarise")
    summaries = {}
    for number, summary in completed(tasks, n_jobs, dask):
        if isinstance(summary, WorkerDiedError):
            raise WorkerDiedError(f"shard {number}: {summary}")
        summaries[number] = summary
    first, *others = (summaries[number] for number in range(len(tasks)))
    return first.merge(*others)


def _summarise(model: Model, number: int, shard: Any) -> Model:
    try:
        for rows in windows(shard() if callable(shard) else shard, None, None, _BATCH_ROWS):
            learn(model, rows)
    except ValueError as error:
        raise ValueError(f"shard {number}: {error}") from error
    return model
