"""Output files that are written whole or not at all."""

import errno
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def check_writable(path: str | Path) -> None:
    """Raise the `OSError` that `written_whole(path)` would, before any work is spent."""
    target = Path(path)
    if target.is_dir() or os.fspath(path).endswith(os.sep):
        raise OSError(errno.EISDIR, "is a folder, not a file", str(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "is read-only", str(path))
    if not is_stream(target):
        folder = target.resolve().parent
        if not folder.is_dir():
            raise OSError(errno.ENOENT, "its folder does not exist", str(path))
        if not os.access(folder, os.W_OK):
            raise OSError(errno.EACCES, "its folder is read-only", str(path))


@contextmanager
def written_whole(path: str | Path) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only if the block succeeds."""
    check_writable(path)
    if is_stream(Path(path)):
        with Path(path).open("wb") as file:
            yield file
        return
    target = Path(path).resolve()  # a symbolic link keeps pointing at the result
    draft = target.with_name(f"{_draft_prefix(target)}{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(path: str | Path) -> None:
    """Delete what killed writers of `path` left behind. No other may be writing it now."""
    target = Path(path).resolve()
    for draft in target.parent.glob(f"{_draft_prefix(target)}*.part"):
        draft.unlink(missing_ok=True)


def _draft_prefix(target: Path) -> str:
    return f".{zlib.crc32(os.fsencode(target.name)):08x}."  # the name itself may be too long


def is_stream(path: Path) -> bool:
    """Devices and named pipes are written to, never replaced."""
    return path.exists() and not path.is_file()
