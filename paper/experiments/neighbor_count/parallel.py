"""Spreads measurements over the cores, one thread each."""

from collections.abc import Callable, Iterable
from typing import Any

from joblib import Parallel, delayed

from chameleon.threads import thread_limit


def measure_each(measure: Callable[[Any], Any], cases: Iterable[Any]) -> list[Any]:
    return Parallel(n_jobs=-1)(delayed(_on_one_thread)(measure, case) for case in cases)


def _on_one_thread(measure: Callable[[Any], Any], case: Any) -> Any:
    with thread_limit(1):
        return measure(case)
