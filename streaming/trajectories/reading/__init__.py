"""From files of GPS fixes to clean windows of them, in time order."""

from streaming.trajectories.reading.traces import Traces, Window, read_traces

__all__ = ["Traces", "Window", "read_traces"]
