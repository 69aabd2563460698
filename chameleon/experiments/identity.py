"""Tells settings apart by their value, and finds the code that they hold."""

import inspect
import pickle
from collections.abc import Iterator, Mapping
from functools import partial
from io import BytesIO
from types import CodeType
from typing import Any

import cloudpickle
import joblib

from chameleon.experiments.design import Named
from chameleon.experiments.module_files import source_file

Definitions = frozenset[tuple[str, str]]  # each a module, and a name at its top level


def identity(value: Any) -> str:
    """A digest of a value that is the same in any process, where pickling allows."""
    if inspect.isfunction(value) and source_file(value.__module__):
        enclosed = inspect.getclosurevars(value).nonlocals
        others = {key: item for key, item in enclosed.items() if item is not value}
        defaults = dict(enumerate(value.__defaults__ or ())), value.__kwdefaults__
        # Lambdas share a name, so their instructions tell them apart.
        name = value.__module__, value.__qualname__, _instructions(value.__code__)
        return joblib.hash([name, *map(identity, (others, *defaults))])
    if isinstance(value, Named):
        return identity(vars(value))
    if isinstance(value, partial):
        return identity({"call": value.func, **dict(enumerate(value.args)), (): value.keywords})
    if isinstance(value, Mapping):
        return joblib.hash(sorted((repr(key), identity(item)) for key, item in value.items()))
    # A notebook has no file to read, so its code is taken by value; and so are nested lambdas.
    if all(module != "__main__" or source_file(module) for module, _ in definitions(value)):
        try:
            return joblib.hash(value)
        except (pickle.PicklingError, AttributeError):
            pass
    return joblib.hash(cloudpickle.dumps(value))


def definitions(value: Any) -> Definitions:
    """The functions and classes in a value, however deep: a stage inside an estimator counts."""
    finder = _Finder(BytesIO(), protocol=5, buffer_callback=lambda _: False)
    finder.found = set()
    finder.dump(value)
    return frozenset(finder.found)


class _Finder(cloudpickle.Pickler):
    found: set[tuple[str, str]]

    def reducer_override(self, value: Any) -> Any:
        if inspect.ismodule(value):
            self.found.add((value.__name__, "*"))
            return str, ()
        if hasattr(type(value), "cache_info"):  # pickled by name, which would hide the function
            return tuple, ([value.__wrapped__],)
        if not (inspect.isfunction(value) or inspect.isclass(value)):
            return super().reducer_override(value)
        if value in (str, tuple):
            return NotImplemented
        self.found.add((value.__module__ or "builtins", value.__qualname__.partition(".")[0]))
        if inspect.isclass(value):
            return str, ()
        home = value.__globals__.get("__name__", "builtins")
        self.found |= {(home, name) for name in _global_names(value.__code__)}
        held = [*inspect.getclosurevars(value).nonlocals.values()]
        held += [value.__defaults__, value.__kwdefaults__]
        return str, (), held  # as state, which may refer back to the function


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _instructions(code: Any) -> str:
    if isinstance(code, frozenset):
        return repr(sorted(map(repr, code)))
    if not isinstance(code, CodeType):
        return repr(code)
    parts = code.co_code, code.co_names, code.co_varnames, [*map(_instructions, code.co_consts)]
    return repr(parts)
