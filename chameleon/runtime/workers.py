"""Runs independent tasks in worker processes: joblib's, or those of a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs

Task = Callable[[], Any]
Outcomes = Iterator[tuple[int, Any]]


class WorkerDiedError(RuntimeError):
    """A task took its process down with it, as by a crash or by running out of memory."""


def completed(tasks: Sequence[Task], n_jobs: int | None = None, dask: Any = None) -> Outcomes:
    """Yield each task's index and result as it ends; a `WorkerDiedError` stands in for a result.

    `dask` is a `distributed.Client` or a scheduler's address. `n_jobs` bounds how many tasks run
    at once; with 1 and no cluster, they run in this process.
    """
    if dask is None:
        yield from _on_joblib(tasks, effective_n_jobs(n_jobs or -1))
    else:
        with _client(dask) as client:
            yield from _on_dask(tasks, client, n_jobs if n_jobs and n_jobs > 0 else len(tasks))


def _on_joblib(tasks: Sequence[Task], n_jobs: int) -> Outcomes:
    waiting, ahead = dict(enumerate(tasks)), 2 * n_jobs

    def attempt(indexes: list[int]) -> Outcomes:
        pool = Parallel(n_jobs, return_as="generator_unordered", batch_size=1, pre_dispatch=ahead)
        for index, result in pool(delayed(_numbered)(i, tasks[i]) for i in indexes):
            del waiting[index]
            yield index, result

    while waiting:
        try:
            yield from attempt(list(waiting))
        except BrokenExecutor:
            # joblib cannot tell which task it was, so those that had started are tried alone.
            for suspect in list(waiting)[:ahead]:
                try:
                    yield from attempt([suspect])
                except BrokenExecutor as error:
                    del waiting[suspect]
                    yield suspect, WorkerDiedError(str(error))


def _numbered(index: int, task: Task) -> tuple[int, Any]:
    return index, task()


def _on_dask(tasks: Sequence[Task], client: Any, at_once: int) -> Outcomes:
    # Dask also blames the tasks that were queued on a dead worker, so each is tried again alone.
    suspects = {}
    for index, result in _submitted(dict(enumerate(tasks)), client, at_once):
        if isinstance(result, WorkerDiedError):
            suspects[index] = tasks[index]
        else:
            yield index, result
    yield from _submitted(suspects, client, 1)


def _submitted(tasks: dict[int, Task], client: Any, at_once: int) -> Outcomes:
    from distributed import KilledWorker, as_completed

    waiting, running, finished = list(tasks.items())[::-1], {}, as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for _ in range(min(count, len(waiting))):
            index, task = waiting.pop()
            running[future := client.submit(task, pure=False)] = index
            finished.add(future)

    try:
        submit(at_once)
        for future in finished:
            try:
                result = future.result()
            except KilledWorker as error:
                result = WorkerDiedError(str(error))
            yield running.pop(future), result
            submit(1)
    finally:
        client.cancel(list(running))


@contextmanager
def _client(dask: Any) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("a cluster needs the [dask] extra: pip install distributed") from error
    if isinstance(dask, Client):
        yield dask
    elif isinstance(dask, str) and dask:  # without an address, Dask would start a cluster itself
        with Client(dask, set_as_default=False) as client:
            yield client
    else:
        raise ValueError(f"dask must be a distributed.Client or an address; got {dask!r}")
