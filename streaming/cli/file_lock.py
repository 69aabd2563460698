"""Keeps two runs from writing the same file."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chameleon.runtime.files import is_stream


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Refuse a path that another run holds. The system frees the lock of a run that is killed."""
    if sys.platform == "win32" or path == "-" or is_stream(Path(path)):
        yield
        return
    import fcntl

    # Beside the file, since each save of a checkpoint replaces the file itself.
    target = Path(path).resolve()
    lock = target.with_name(f".{target.name}.lock")
    while True:
        with lock.open("ab") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ValueError(f"another run is using {path}; wait for it to end") from None
            if not os.fstat(file.fileno()).st_nlink:  # its last holder has just removed it
                continue
            try:
                yield
            finally:
                lock.unlink(missing_ok=True)
            return
