"""Overlaps two steps of a pipeline, which pays where one of them mostly runs without the GIL."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def overlapped_map(task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, but each task runs on another thread while this one gets the next item.

    Tasks run one at a time and in order, and none starts after one has failed.
    """
    with ThreadPoolExecutor(1) as thread:
        running: Future[Result] | None = None
        for item in items:
            done = [running.result()] if running else []
            running = thread.submit(task, item)
            yield from done
        if running:
            yield running.result()


def overlapped_for_each(task: Callable[[Item], object], items: Iterable[Item]) -> None:
    for _ in overlapped_map(task, items):
        pass
