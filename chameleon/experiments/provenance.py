"""What a result depends on: the keys of kept cells, and whether a stored table is current."""

import dis
import hashlib
import inspect
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import cloudpickle
import joblib
from joblib.hashing import NumpyHasher

from chameleon.experiments.design import Experiment
from chameleon.experiments.sources import Sources, files_in, is_installed, sources
from chameleon.recipe import Recipe

_first_digests: dict[str, str] = {}


class Provenance(NamedTuple):
    digest: str  # of what all cells share
    keys: list[str]  # of each cell's settings and code
    sources: Sources


def provenance(experiment: Experiment) -> Provenance:
    """Digest the measure and each cell: their values, and the files that define or serve them."""
    modules = {"chameleon"}

    @cache
    def code_digest(names: frozenset[str]) -> str:
        found = sources(names)
        # After an edit this process may still run the old code, whose results no other may reuse.
        first = [_first_digests.setdefault(*each) for each in found.code.items()]
        return joblib.hash([found, first])

    def digest(value: object, *always: str) -> str:
        hasher = _ValueHasher()
        value_digest = hasher.hash(value)
        modules.update(hasher.modules)
        return joblib.hash([value_digest, code_digest(frozenset({*always, *hasher.modules}))])

    files = [file for path in experiment.inputs for file in files_in(Path(path))]
    inputs = [(file.name, checksum(file)) for file in files]
    shared = digest([experiment.measure, inputs], "chameleon")
    keys = [digest(dict(cell)) for cell in experiment.cells]
    return Provenance(shared, keys, sources(modules))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def why_stale(table: Path) -> list[str]:
    """The reasons why a stored table may not be what today's code gives; none if it is current.

    This needs neither the data nor the libraries that made the table, and so checks neither.
    """
    if not (notes := table.with_suffix(".json")).exists():
        return ["it has no record"]
    record = json.loads(notes.read_bytes())
    if "code" not in record:
        return ["its record names no recipe or code"]
    reasons = []
    if record["table_sha256"] != checksum(table):
        reasons.append("its record describes another table")
    if record["recipe"] != Recipe.shipped().digest:
        reasons.append(f"it was made with the recipe {record['recipe']}")
    today = sources(record["code"]).code
    if changed := [name for name, digest in record["code"].items() if today.get(name) != digest]:
        reasons.append(f"code changed in {', '.join(changed)}")
    return reasons


class _ValueHasher(NumpyHasher):
    """Hashes alike in every process, and notes the modules that a value's code comes from.

    Pickles hold code by name. Here the user's counts by content, as a notebook has no file.
    """

    dispatch_table = cloudpickle.Pickler.dispatch_table

    def __init__(self) -> None:
        super().__init__()
        self.modules: set[str] = set()
        self._seen: dict[object, int] = {}

    def save(self, value: Any) -> None:
        if inspect.ismodule(value):
            self.modules.add(value.__name__)
            value = "module", value.__name__
        elif isinstance(value, type | FunctionType):
            value = self._definition(value)
        elif isinstance(value, CodeType):
            value = value.co_code, value.co_names, value.co_varnames, value.co_consts
        elif type(value) in (set, frozenset):
            value = type(value), sorted(value, key=repr)
        elif _is_library_wrapper(value):
            value = type(value), value.__wrapped__
        try:
            super().save(value)
        except TypeError:  # a lock or a connection, which has no value to compare
            self.save(type(value))

    def memoize(self, value: object) -> None:
        # Whether equal constants are one object depends on how the code was loaded.
        if not isinstance(value, tuple | bytes):
            super().memoize(value)

    def _definition(self, value: type | FunctionType) -> tuple[object, ...]:
        module = value.__module__ or "builtins"
        self.modules.add(module)
        name = module, value.__qualname__
        if value in self._seen:
            return name, self._seen[value]
        self._seen[value] = len(self._seen)
        if is_installed(module) and "<" not in value.__qualname__:  # the name says it all
            return name
        if isinstance(value, type):
            # Python adds special attributes to a class as it is used.
            members = {k: v for k, v in vars(value).items() if callable(v) or k[:2] != "__"}
            return name, value.__bases__, members
        read: dict[str, object] = {}
        for code in _nested(value.__code__):
            self.modules.update(_imported(code))
            read |= {k: value.__globals__[k] for k in code.co_names if k in value.__globals__}
        defaults = value.__defaults__, value.__kwdefaults__
        return name, value.__code__, defaults, value.__closure__, read


def _is_library_wrapper(value: object) -> bool:
    """As a cache or a compiler makes of a function, which its pickle would hide."""
    is_wrapper = callable(value) and hasattr(value, "__wrapped__")
    return is_wrapper and is_installed(type(value).__module__)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _imported(code: CodeType) -> Iterator[str]:
    module = ""
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME":
            module = step.argval
            yield module
        elif step.opname == "IMPORT_FROM":
            yield f"{module}.{step.argval}"
