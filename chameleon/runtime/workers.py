"""Runs independent tasks in worker processes: joblib's, or those of a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from contextlib import contextmanager
from math import inf
from time import monotonic
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor

Task = Callable[[], Any]
Outcomes = Iterator[tuple[int, Any]]


class WorkerDiedError(RuntimeError):
    """A task took its process down with it, as by a crash or by running out of memory."""


def completed(
    tasks: Sequence[Task],
    n_jobs: int | None = None,
    dask: Any = None,
    time_limit: float | None = None,
) -> Outcomes:
    """Yield each task's index and result as it ends; a `WorkerDiedError` stands in for a result.

    `dask` is a `distributed.Client` or a scheduler's address. `n_jobs` bounds how many tasks run
    at once; with 1 and no cluster, they run in this process. A task that runs for `time_limit`
    seconds is killed, and a `TimeoutError` stands in for its result.
    """
    if time_limit is not None:
        if not 0 < time_limit < inf:
            raise ValueError(
                f"the time limit must be a positive number of seconds; got {time_limit}"
            )
        if dask is not None:
            raise ValueError("a time limit needs local workers: Dask cannot stop a running task")
        yield from _within_limit(tasks, effective_n_jobs(n_jobs or -1), time_limit)
    elif dask is None:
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


def _within_limit(tasks: Sequence[Task], n_jobs: int, seconds: float) -> Outcomes:
    """Compiled code ignores signals, so each worker is a pool of its own that can be killed."""
    waiting = list(range(len(tasks)))[::-1]
    running: dict[Any, tuple[Any, int, float]] = {}  # each future's worker, task and deadline
    workers = []

    def begin(worker: Any, index: int) -> None:
        running[worker.submit(tasks[index])] = worker, index, monotonic() + seconds

    try:
        while waiting or running:
            while waiting and len(running) < n_jobs:
                # The clock starts once a new worker has imported what its task needs.
                workers.append(worker := ProcessPoolExecutor(1))
                index = waiting.pop()
                running[worker.submit(callable, tasks[index])] = worker, index, inf
            soonest = min(deadline for *_, deadline in running.values())
            wait(running, min(max(soonest - monotonic(), 0), 3600), FIRST_COMPLETED)
            for future, (worker, index, deadline) in list(running.items()):
                if not (is_done := future.done()) and monotonic() < deadline:
                    continue
                del running[future]
                if not is_done or isinstance(future.exception(), BrokenExecutor):
                    late = TimeoutError(f"stopped at the time limit of {seconds:g} s")
                    error = WorkerDiedError(str(future.exception())) if is_done else late
                    worker.shutdown(kill_workers=True)
                    yield index, error
                elif deadline == inf:
                    begin(worker, index)
                else:
                    if waiting:
                        begin(worker, waiting.pop())
                    yield index, future.result()
    finally:
        for worker in workers:
            worker.shutdown(kill_workers=True)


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
