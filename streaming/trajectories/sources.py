"""Finds a trace's files, and sorts them into groups that are laid out alike."""

import errno
import glob
import os
import re
from collections import defaultdict
from pathlib import Path

from chameleon.tables import TextOptions
from chameleon.tables.layout import Layout, find_layout
from chameleon.tables.records import WHITESPACE

_HEAD_BYTES = 1 << 16
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".log", ".parquet"}
_PACKED_SUFFIXES = {".gz", ".bz2", ".xz", ".zst", ".zip"}
_NUMBER = re.compile(rb"(?<![A-Za-z_])-?\d[\d.]*")


def find_files(path: str | Path) -> list[Path]:
    """A file, the tables under a folder, or a glob's matches. A name that exists is no glob."""
    place = Path(path)
    if place.is_file():
        return [place]
    if place.is_dir():
        found = [
            file
            for file in place.rglob("*")
            if file.suffix.lower() in _TABLE_SUFFIXES | _PACKED_SUFFIXES
            and not file.name.lower().startswith((".", "readme", "license"))
        ]
    else:
        found = [Path(name) for name in glob.glob(os.fspath(path), recursive=True)]  # noqa: PTH207
    if files := sorted(filter(Path.is_file, found)):
        return files
    raise OSError(errno.ENOENT, "no trace files found", str(path))


def group_alike(files: list[Path]) -> list[list[Path]]:
    """Group by the first line, numbers aside, so thousands of files share one look at the layout.

    Empty files are left out.
    """
    groups = defaultdict[bytes | Path, list[Path]](list)
    for file in files:
        with file.open("rb") as opened:
            line = opened.readline(_HEAD_BYTES)
            if line.strip() or opened.read().strip():
                alike = line.strip() and _is_plain(file, line)
                groups[_NUMBER.sub(b"0", line) if alike else file].append(file)
    return list(groups.values())


def plain_layout(file: Path) -> Layout | None:
    """The file's layout if DuckDB can safely read it directly, which is much the faster way."""
    with file.open("rb") as opened:
        head = opened.read(_HEAD_BYTES)
    if not _is_plain(file, head):
        return None
    text = head.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    layout = find_layout(text + "\n" * (len(head) < _HEAD_BYTES), TextOptions())
    return None if layout.separator == WHITESPACE else layout


def _is_plain(file: Path, head: bytes) -> bool:
    is_pattern = re.search(r"[*?\[\\]", file.absolute().as_posix())  # to DuckDB
    is_packed = file.suffix.lower() in _PACKED_SUFFIXES or head.startswith(b"PAR1")
    return not (is_pattern or is_packed or b"\0" in head)
