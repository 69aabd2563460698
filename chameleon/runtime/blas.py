"""Keeps BLAS on the calling thread, so that `n_jobs` holds and results do not depend on it."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import scipy.linalg  # noqa: F401  (loads the BLAS that kernels call, for the controller to find)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_lock = Lock()
_limit = ExitStack()
_users = 0


def _forget_other_threads() -> None:
    global _lock, _users
    _lock, _users = Lock(), 0
    _limit.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit is process-wide, so the first caller sets it and the last one lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
