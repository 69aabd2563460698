"""GPS traces: reading them, clustering them window by window, and finding hotspots."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from streaming.trajectories.reading import read_traces

if TYPE_CHECKING:
    from streaming.trajectories.windows.running import run_traces

__all__ = ["read_traces", "run_traces"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that reading does not wait for numba and scikit-learn.
    if name == "run_traces":
        return import_module(f"{__name__}.windows.running").run_traces
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
