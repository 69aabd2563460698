"""Spreads GIL-free kernels over threads; safe after a fork and from concurrent callers."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from joblib import cpu_count

Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
_listener: ContextVar[Callable[[float], None] | None] = ContextVar("progress", default=None)
_usable_cores = cache(cpu_count)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(32, _usable_cores()), thread_name_prefix="chameleon")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def thread_count() -> int:
    """How many threads kernels may use here and now."""
    return _limit.get() or _usable_cores()


@contextmanager
def thread_limit(n_jobs: int | None) -> Iterator[None]:
    """Use `n_jobs` threads inside the block: None is no change, -1 all cores, -2 all but one."""
    if n_jobs is not None and n_jobs < 0:
        n_jobs = max(1, _usable_cores() + 1 + n_jobs)
    token = _limit.set(n_jobs or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


@contextmanager
def reporting_to(listener: Callable[[float], None] | None) -> Iterator[None]:
    """Tell `listener` what share of each `map_ranges` call inside the block is done."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def map_ranges(task: Callable[[int, int], Result], size: int, grain: int) -> list[Result]:
    """Return `task(start, stop)` for consecutive ranges of `grain` items, run on threads.

    The ranges do not depend on the number of threads, so neither do the results.
    """
    starts = range(0, size, grain)
    waiting = list(reversed(starts))
    results: dict[int, Result] = {}

    def work(listener: Callable[[float], None] | None) -> None:
        try:
            while True:
                try:
                    start = waiting.pop()
                except IndexError:
                    return
                results[start] = task(start, min(start + grain, size))
                if listener:
                    listener(len(results) / len(starts))
        finally:
            waiting.clear()  # an error or Ctrl-C stops the other threads too

    helpers = [_pool().submit(work, None) for _ in range(min(thread_count(), len(starts)) - 1)]
    try:
        work(_listener.get())
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[start] for start in starts]
