"""The reference is generated from docstrings, so none may name a parameter that is gone."""

import importlib
import inspect
import re
from pathlib import Path

from streaming.trajectories.reading.traces import Traces

REFERENCE = Path(__file__).parents[1] / "docs/reference.md"


def is_ours(thing):
    module = getattr(thing, "__module__", None) or ""
    return module.startswith(("chameleon", "streaming"))


def public_objects():
    yield Traces
    for module, names in re.findall(r"^\| `([\w.]+)` \| (.*?) \|", REFERENCE.read_text(), re.M):
        for name in re.findall(r"`(\w+)`", names):
            yield getattr(importlib.import_module(module), name)


def public_callables():
    for thing in filter(is_ours, filter(callable, public_objects())):
        yield thing
        if inspect.isclass(thing):
            methods = inspect.getmembers(thing, inspect.isroutine)
            yield from (method for name, method in methods if name[0] != "_" and is_ours(method))


def unknown_parameters(thing):
    text = inspect.cleandoc(thing.__doc__ or "")
    section = re.search(r"^Parameters\n-+\n(.*?)(?=^[\w ]+\n-+\n|\Z)", text, re.M | re.S)
    if not section:
        return set()
    entries = re.findall(r"^(\S.*?)(?: : .*)?$", section[1], re.M)
    described = {name.lstrip("*") for entry in entries for name in entry.split(", ")}
    return described - set(inspect.signature(thing).parameters)


def test_public_docstrings_name_only_parameters_that_exist():
    found = set(public_callables())
    assert len(found) > 100
    assert not {thing: names for thing in found if (names := unknown_parameters(thing))}


def test_an_unknown_parameter_is_found():
    def add(a, b):
        """Sum.

        Parameters
        ----------
        a, c : int
            In metres.

        Returns
        -------
        total : int
        """

    assert unknown_parameters(add) == {"c"}
