"""The one way in which functions are compiled."""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_PROJECT = __name__.partition(".")[0]


@cache
def _digest(module_name: str) -> int:
    """Of a module, and of the project's modules that it has imported from, at any remove."""
    reached = [module_name]
    for name in reached:  # each just once, as a package and its modules may import each other
        reached += sorted(_contents(name)[1].difference(reached))
    return zlib.crc32(repr([_contents(name)[0] for name in reached]).encode())


@cache
def _contents(module_name: str) -> tuple[int, set[str]]:
    """A checksum of a module's source and constants, and the project's modules that it names."""
    module = sys.modules[module_name]
    ingredients: list[object] = [Path(str(module.__file__)).read_bytes()]
    homes = set()
    for name, value in vars(module).items():
        if not name.startswith("__") and (constant := _frozen(value)) is not None:
            ingredients.append((name, constant))
        home = getattr(value, "__module__", None) or getattr(value, "__name__", "")
        if _is_ours(home, module):
            homes.add(home)
    return zlib.crc32(repr(ingredients).encode()), homes


def _frozen(value: object) -> object:
    """What numba would build into a kernel, with a `repr` that is alike in every process."""
    if isinstance(value, tuple):
        return [_frozen(item) for item in value]
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return str(value.dtype), value.shape, zlib.crc32(value.tobytes())
    is_plain = isinstance(value, int | float | complex | str | bytes | np.dtype | type)
    return value if is_plain else None


def _is_ours(home: str, importer: ModuleType) -> bool:
    """Whether a module is of this package, of the importer's, or a file beside the importer."""
    if not (file := getattr(sys.modules.get(home), "__file__", None)):
        return False
    packages = _PROJECT, importer.__name__.partition(".")[0]
    is_beside = (
        not importer.__package__ and Path(file).parent == Path(str(importer.__file__)).parent
    )
    return is_beside or home.partition(".")[0] in packages


def _compiled(function: Function, **options: Any) -> Function:
    # numba names its cache files by this, and itself watches only the function's own file.
    function.__qualname__ += f"_{_digest(function.__module__):08x}"
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba found no writable cache folder, as in a read-only install
        return cast(Function, numba.njit(**options)(function))


def kernel(function: Function) -> Function:
    """Compile on first call, keep the result on disk, and run without the GIL."""
    return _compiled(function)


def lean_kernel(function: Function) -> Function:
    """A hot kernel that allocates nothing: it counts no references, and its callers inline it."""
    return _compiled(function, _nrt=False, forceinline=True)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered and whose floats are finite, so its loops vectorise."""
    return _compiled(function, fastmath=True)


def lean_vector_kernel(function: Function) -> Function:
    """Both of the above."""
    return _compiled(function, _nrt=False, forceinline=True, fastmath=True)


def inlined(function: Function) -> Function:
    """A step of a kernel's inner loop, compiled into each caller."""
    return _compiled(function, inline="always")
