"""Lets threads share a stream model. Even reading one may learn queued rows, or recluster."""

from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

Method = TypeVar("Method", bound=Callable[..., Any])
_locks: WeakKeyDictionary[object, RLock] = WeakKeyDictionary()  # apart, so that models still pickle


def locked(method: Method) -> Method:
    """Run a method while no other thread is in a locked method of the same object."""

    @wraps(method)
    def in_turn(self: object, *arguments: object, **options: object) -> object:
        with _locks.get(self) or _locks.setdefault(self, RLock()):
            return method(self, *arguments, **options)

    return cast(Method, in_turn)
