"""GPS traces: reading them, clustering them window by window, and finding hotspots."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from streaming.trajectories.reading import read_traces
    from streaming.trajectories.windows.running import run_traces

__all__ = ["read_traces", "run_traces"]

_MODULES = {"read_traces": "reading", "run_traces": "windows.running"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command's --help does not wait for DuckDB.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
