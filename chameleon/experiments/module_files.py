"""Finds a module's source without importing it."""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def source_file(name: str) -> Path | None:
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
