"""Describes the hardware that a cell ran on."""

import platform
import re
from functools import cache
from pathlib import Path
from typing import Any

from joblib import cpu_count
from llvmlite.binding import get_host_cpu_name

_LINUX_PROCESSORS = Path("/proc/cpuinfo")


@cache
def this_machine() -> dict[str, Any]:
    """Nothing that names the host or its user, since results get published."""
    listing = _LINUX_PROCESSORS.read_text() if _LINUX_PROCESSORS.exists() else ""
    model = re.search(r"model name\s*: (.*)", listing)
    return {
        "processor": model[1] if model else platform.processor(),
        "architecture": f"{platform.machine()} ({get_host_cpu_name()})",
        "cores": cpu_count(),
        "system": platform.system(),
        "python": platform.python_version(),
    }
