"""The one way in which functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled(function: Function, **options: Any) -> Function:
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
