"""The reference is generated from docstrings, so each must name its parameters and no others."""

import importlib
import inspect
import re
from pathlib import Path

import pytest

from chameleon import stages
from streaming.trajectories.reading.traces import Traces

REFERENCE = Path(__file__).parents[1] / "docs/reference.md"
# A stage's method needs no docstring of its own: that of its protocol describes it.
PROTOCOLS = [each for each in vars(stages).values() if getattr(each, "_is_protocol", False)]


def is_ours(thing):
    module = getattr(thing, "__module__", None) or ""
    return module.startswith(("chameleon", "streaming"))


def public_objects():
    yield Traces
    for module, names in re.findall(r"^\| `([\w.]+)` \| (.*?) \|", REFERENCE.read_text(), re.M):
        for name in re.findall(r"`(\w+)`", names):
            yield getattr(importlib.import_module(module), name)


def public_callables():
    """Each function, class and method, with the docstring that describes it."""
    found = {}
    for thing in filter(is_ours, filter(callable, public_objects())):
        found[thing] = inspect.cleandoc(thing.__doc__ or "")
        for name, method in inspect.getmembers(thing if inspect.isclass(thing) else None):
            is_generated = name.startswith("set_") and name.endswith("_request")  # by scikit-learn
            if (
                name[0] != "_"
                and inspect.isroutine(method)
                and is_ours(method)
                and not is_generated
            ):
                owners = [getattr(owner, name, None) for owner in (*thing.__mro__, *PROTOCOLS)]
                text = next((owner.__doc__ for owner in owners if owner and owner.__doc__), "")
                found[getattr(method, "__func__", method)] = inspect.cleandoc(text)
    return found


def parameters(thing):
    if inspect.isclass(thing) and not (is_ours(thing.__init__) or hasattr(thing, "_fields")):
        return set()  # errors, protocols and bases have no constructor of their own
    names = inspect.signature(thing).parameters
    return {name for name in names if name not in ("self", "cls") and name[0] != "_"}


def described(text, heading):
    """The names in a numpydoc section, each with whether it has a type and a description."""
    section = re.search(rf"^{heading}\n-+\n(.*?)(?=^[\w ]+\n-+\n|\Z)", text, re.M | re.S)
    entries = re.findall(r"^(\S.*?)( : .*)?$(\n +\S)?", section[1] if section else "", re.M)
    return {
        name.lstrip("*"): bool(kind and meaning)
        for names, kind, meaning in entries
        for name in names.split(", ")
    }


def faults(thing, text):
    expected, entries = parameters(thing), described(text, "Parameters")
    unknown = set(entries) - expected
    if inspect.isclass(thing) and not entries:  # a result lists its fields as attributes
        entries = described(text, "Attributes")
    missing = {name for name in expected if not entries.get(name)}
    return [f"lacks {name}" for name in sorted(missing)] + [f"has no {n}" for n in sorted(unknown)]


def test_public_docstrings_describe_exactly_their_parameters():
    found = public_callables()
    assert len(found) > 100
    wrong = [
        f"{thing.__module__}.{thing.__qualname__} {', '.join(problems)}"
        for thing, text in found.items()
        if (problems := faults(thing, text))
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("a, b : int\n    Both.", []),
        ("a : int\n    One.", ["lacks b"]),
        ("a : int\nb : int\n    One.", ["lacks a"]),
        ("a, b, c : int\n    All.", ["has no c"]),
        ("a : int\n    One.\n\nReturns\n-------\nb : int\n    Other.", ["lacks b"]),
    ],
)
def test_faults_are_found(entries, expected):
    assert faults(lambda a, b: None, f"Sum.\n\nParameters\n----------\n{entries}") == expected
