"""Finds the code, files and libraries that an experiment's results depend on."""

import ast
import hashlib
import site
import sysconfig
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

import joblib

from chameleon.experiments.design import Experiment
from chameleon.experiments.identity import Definitions, definitions, identity
from chameleon.experiments.module_files import source_file
from chameleon.experiments.relevant_code import relevant_code

_OUR_PACKAGES = ("chameleon", "streaming")
_WHOLE = frozenset("*")
_FITTED = Path(__file__).parents[1] / "fitted"
_LIBRARY_FOLDERS = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
)


class Fingerprint(NamedTuple):
    digest: str  # of what all cells share
    keys: list[str]  # of each cell's settings and code
    libraries: dict[str, str]  # the version of each that the code imports


def fingerprint(experiment: Experiment) -> Fingerprint:
    """Digest the measure, all local code that it or a setting imports, the inputs and versions.

    Comments and layout do not count, nor do the other cells. Installed libraries count by their
    version alone.
    """
    shared, reader = definitions(experiment.measure) | {("chameleon", "*")}, _Reader()
    code, keys = cache(reader.digest), []
    for cell in experiment.cells:
        keys.append(joblib.hash([identity(cell), code(shared | definitions(dict(cell)))]))
    files = [file for path in (_FITTED, *experiment.inputs) for file in _files(Path(path))]
    digest = joblib.hash([identity(experiment.measure), code(shared), [*map(_file_digest, files)]])
    return Fingerprint(digest, keys, dict(sorted(reader.libraries.items())))


class _Module(NamedTuple):
    syntax: str = ""
    imports: frozenset[str] = frozenset()
    libraries: tuple[tuple[str, str], ...] = ()


class _Reader:
    """Reads each module once, however many cells reach it."""

    def __init__(self) -> None:
        self.libraries: dict[str, str] = {}
        self._read = cache(_read)

    def digest(self, roots: Definitions) -> str:
        """Of the syntax of each local module within reach, and the version of each library."""
        homes = {home: frozenset(n for m, n in roots if m == home) for home, _ in roots}
        # A module that another one imports counts as a whole.
        waiting, seen = set(homes.items()), {}
        while waiting:
            entry = waiting.pop()
            seen[entry] = module = self._read(*entry)
            waiting |= {(name, _WHOLE) for name in module.imports} - seen.keys()
        libraries = {pair for module in seen.values() for pair in module.libraries}
        self.libraries |= libraries
        sources = {(name, module.syntax) for (name, _), module in seen.items() if module.syntax}
        return joblib.hash(repr([sorted(sources), sorted(libraries)]))


def _read(name: str, wanted: frozenset[str]) -> _Module:
    if (path := source_file(name)) is None:
        return _Module()
    package = name.partition(".")[0]
    if package not in _OUR_PACKAGES and _is_library(name):
        providers = _providers().get(package, ())
        return _Module(libraries=tuple((each, _version(each)) for each in providers))
    parent = name if path.stem == "__init__" else name.rpartition(".")[0]
    return _parsed(path.read_bytes(), parent, _WHOLE if package in _OUR_PACKAGES else wanted)


@lru_cache(maxsize=1024)
def _parsed(source: bytes, parent: str, wanted: frozenset[str]) -> _Module:
    tree = ast.parse(source)
    if "*" not in wanted:
        tree = relevant_code(tree, wanted, _is_library)
    syntax = hashlib.sha256(ast.dump(tree).encode()).hexdigest()
    return _Module(syntax, frozenset({parent, *_imports(tree, parent)}))


def _is_library(name: str) -> bool:
    is_ours = name.partition(".")[0] in _OUR_PACKAGES
    return is_ours or str(source_file(name)).startswith(_LIBRARY_FOLDERS)


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            yield (module := resolve_name("." * node.level + (node.module or ""), package))
            yield from (f"{module}.{alias.name}" for alias in node.names)


_providers, _version = cache(metadata.packages_distributions), cache(metadata.version)


def _files(path: Path) -> list[Path]:
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return path.name + hashlib.file_digest(file, "sha256").hexdigest()
