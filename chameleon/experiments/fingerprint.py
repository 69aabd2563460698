"""Finds the code, files and libraries that an experiment's results depend on."""

import ast
import hashlib
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from functools import cache, partial
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import joblib

from chameleon.experiments.design import Experiment

_OUR_PACKAGES = ("chameleon", "streaming")
_FITTED = Path(__file__).parents[1] / "fitted"
_LIBRARY_FOLDERS = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
)


class Fingerprint(NamedTuple):
    digest: str
    libraries: dict[str, str]  # the version of each that the code imports


def fingerprint(experiment: Experiment) -> Fingerprint:
    """Digest the measure, all local code that it or a setting imports, the inputs and versions.

    Comments and layout do not count. Installed libraries count by their version alone.
    """
    measure, bound = experiment.measure, []
    while isinstance(measure, partial):
        bound += [*measure.args, *measure.keywords.values(), list(measure.keywords)]
        measure = measure.func
    measure = inspect.unwrap(measure)
    values = [measure, *bound, *(value for cell in experiment.cells for value in cell.values())]
    sources, libraries = _imported_from({_home(value) for value in values} | {"chameleon"})
    files = [file for path in (_FITTED, *experiment.inputs) for file in _files(Path(path))]
    described = [identity(value) for value in (measure, *bound)]
    digest = joblib.hash([described, sources, libraries, [*map(_file_digest, files)]])
    return Fingerprint(digest, libraries)


def identity(value: Any) -> str:
    """A digest of a value that is the same in any process, where pickling allows."""
    if inspect.isfunction(value) and _source(value.__module__):
        # Lambdas share a name, so their place in the file tells them apart.
        place = list(value.__code__.co_positions()) if value.__name__ == "<lambda>" else None
        enclosed = inspect.getclosurevars(value).nonlocals
        others = {key: item for key, item in enclosed.items() if item is not value}
        return joblib.hash([value.__module__, value.__qualname__, place, identity(others)])
    if isinstance(value, Mapping):
        return joblib.hash(sorted((repr(key), identity(item)) for key, item in value.items()))
    if _home(value) == "__main__" and not _source("__main__"):
        # A notebook has no file to read, so its code is taken by value.
        return joblib.hash(cloudpickle.dumps(value))
    return joblib.hash(value)


def _home(value: Any) -> str:
    return getattr(value, "__module__", None) or type(value).__module__


def _imported_from(modules: set[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The syntax of each local module within reach, and the version of each library."""
    libraries: dict[str, str] = {}
    sources, waiting, seen = {}, set(modules), set()
    while waiting:
        seen.add(name := waiting.pop())
        if (path := _source(name)) is None:
            continue
        package = name.partition(".")[0]
        if package in _OUR_PACKAGES or not str(path).startswith(_LIBRARY_FOLDERS):
            tree = ast.parse(path.read_bytes())
            sources[name] = ast.dump(tree)
            parent = name if path.stem == "__init__" else name.rpartition(".")[0]
            waiting |= {parent, *_imports(tree, parent)} - seen
        else:
            libraries |= {each: metadata.version(each) for each in _providers().get(package, ())}
    return dict(sorted(sources.items())), dict(sorted(libraries.items()))


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            yield (module := resolve_name("." * node.level + (node.module or ""), package))
            yield from (f"{module}.{alias.name}" for alias in node.names)


def _source(name: str) -> Path | None:
    """The module's Python file, found without importing anything."""
    if name in sys.modules:
        origin = getattr(sys.modules[name], "__file__", None)
    else:
        origin = getattr(_spec(name), "origin", None)
    return Path(origin) if origin and origin.endswith(".py") and Path(origin).exists() else None


def _spec(name: str) -> Any:
    parent, _, child = name.rpartition(".")
    if not parent:
        return find_spec(name) if name not in ("", "__main__") else None
    folders = getattr(_spec(parent), "submodule_search_locations", None)
    return PathFinder.find_spec(child, list(folders)) if folders else None


_providers = cache(metadata.packages_distributions)


def _files(path: Path) -> list[Path]:
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return path.name + hashlib.file_digest(file, "sha256").hexdigest()
