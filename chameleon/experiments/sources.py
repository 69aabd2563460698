"""Digests the source files that some modules reach, without importing any."""

import ast
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

# These import lazily and hold weights, so each counts as a whole folder.
_OUR_PACKAGES = ("chameleon", "streaming")
_LIBRARY_FOLDERS = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
)
_distributions, _version = cache(metadata.packages_distributions), cache(metadata.version)


class Sources(NamedTuple):
    code: dict[str, str]  # the digest of each of our packages, and of each module of the user's
    libraries: dict[str, str]  # the version of each


def sources(modules: Iterable[str]) -> Sources:
    """These modules, and all that they import at any remove. Libraries are not looked into."""
    code: dict[str, str] = {}
    libraries: dict[str, str] = {}
    waiting, seen = set(modules), set()
    while waiting:
        seen.add(name := waiting.pop())
        package = name.partition(".")[0]
        if package in _OUR_PACKAGES and name != package:
            waiting |= {package} - seen
        elif package not in _OUR_PACKAGES and is_installed(name):
            libraries |= {each: _version(each) for each in _distributions().get(package, ())}
        elif path := _file(name):
            parent = name if path.stem == "__init__" else name.rpartition(".")[0]
            files = files_in(path.parent if name in _OUR_PACKAGES else path)
            digest = hashlib.sha256()
            for file in files:
                text, imports = _read(file.read_bytes(), file.suffix, parent)
                digest.update(file.relative_to(path.parent).as_posix().encode() + text)
                waiting |= imports - seen
            code[name] = digest.hexdigest()[:16]
    return Sources(dict(sorted(code.items())), dict(sorted(libraries.items())))


def is_installed(module: str) -> bool:
    """Whether a module is ours, a library's or Python's, rather than the user's own."""
    package = module.partition(".")[0]
    if package in _OUR_PACKAGES:
        return True
    if path := _file(module):
        return any(path.is_relative_to(folder) for folder in _LIBRARY_FOLDERS)
    return package in sys.stdlib_module_names


def files_in(path: Path) -> list[Path]:
    """A file, or those under a folder, less what Python and file managers leave there."""
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.is_file())
    return sorted(f for f in files if f.parent.name != "__pycache__" and f.name != ".DS_Store")


@lru_cache(maxsize=1024)
def _read(content: bytes, suffix: str, package: str) -> tuple[bytes, frozenset[str]]:
    """A file's digest, in which comments and layout do not count, and what it imports."""
    if suffix != ".py":
        return hashlib.sha256(content).digest(), frozenset()
    tree = ast.parse(content)
    digest = hashlib.sha256(ast.unparse(tree).encode()).digest()
    return digest, frozenset({package, *_imports(tree, package)})


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)


def _file(module: str) -> Path | None:
    if module in sys.modules:
        origin = getattr(sys.modules[module], "__file__", None)
    else:
        origin = getattr(_spec(module), "origin", None)
    return Path(origin) if origin and Path(origin).is_file() else None


def _spec(module: str) -> ModuleSpec | None:
    """`find_spec` alone would import the packages above the module."""
    parent, _, child = module.rpartition(".")
    if module in sys.modules:
        return getattr(sys.modules[module], "__spec__", None)
    if not parent:
        return find_spec(module) if module else None
    folders = getattr(_spec(parent), "submodule_search_locations", None)
    return PathFinder.find_spec(child, list(folders)) if folders else None
