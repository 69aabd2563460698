"""Finds a trace's files, and sorts them into groups that are laid out alike."""

import codecs
import errno
import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duckdb import InvalidInputException

from chameleon.tables import TableError, TextOptions
from chameleon.tables.layout import Layout, find_layout
from chameleon.tables.records import WHITESPACE

_HEAD_BYTES = 1 << 16
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".log", ".parquet"}
_PACKED_SUFFIXES = {".gz", ".bz2", ".xz", ".zst", ".zip"}
_SCAN_BYTES = 1 << 20
_NEITHER_QUOTE_NOR_BREAK = bytes(set(range(256)) - set(b'"\r\n'))
_NUMBER = re.compile(rb"(?<![A-Za-z_])-?\d[\d.]*")


def find_files(path: str | Path) -> list[Path]:
    """A file, the tables under a folder, or a glob's matches. A name that exists is no glob."""
    place = Path(path)
    if place.is_file():
        return [place]
    if str(path) == "-" or (place.exists() and not place.is_dir()):
        raise ValueError("traces are read twice, so they cannot come from a pipe; save them first")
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


def group_alike(
    files: list[Path], options: TextOptions
) -> Iterator[tuple[list[Path], Layout | None]]:
    """Group files so that thousands share one look at the layout, the largest file first.

    The layout is given if DuckDB can safely read the files directly, which is much the faster way.
    """
    # After a stray quote, DuckDB would drop the following rows in silence.
    doubtful = set(filter(_leaves_a_quote_open, files))
    yield sorted(doubtful), None
    for group in _by_first_lines([file for file in files if file not in doubtful], 1):
        layout = _plain_layout(group[0], options)
        if layout and layout.first_data_line > 2:  # the same title may stand above other columns
            for part in _by_first_lines(group, layout.first_data_line - 1):
                yield part, _plain_layout(part[0], options)
        else:
            yield group, layout


@contextmanager
def blamed_on(file: Path) -> Iterator[None]:
    """Name the file in errors, or the one of its group that DuckDB names."""
    try:
        yield
    except (TableError, InvalidInputException, UnicodeDecodeError) as error:
        named = re.search(r"^  file = (.*)$", str(error), re.MULTILINE)
        fault = str(error).partition("Possible ")[0].strip()
        if isinstance(error, UnicodeDecodeError) or "Invalid unicode" in fault:
            fault = "this is not UTF-8; name its encoding, as in --encoding cp1252, gbk or utf-16"
        if "there are no rows of data" not in fault:  # a header alone is an empty file
            raise TableError(f"{named[1] if named else file}: {fault}") from error


def _by_first_lines(files: list[Path], count: int) -> list[list[Path]]:
    """Numbers do not count as a difference. Empty files are left out."""
    groups = defaultdict[bytes | Path, list[Path]](list)
    for file in sorted(files, key=lambda file: -file.stat().st_size):
        with file.open("rb") as opened:
            lines = b"".join(opened.readline(_HEAD_BYTES) for _ in range(count))
            if lines.strip() or opened.read(_HEAD_BYTES).strip():
                alike = lines.strip() and _is_plain(file, lines)
                groups[_NUMBER.sub(b"0", lines) if alike else file].append(file)
    return list(groups.values())


def _plain_layout(file: Path, options: TextOptions) -> Layout | None:
    with file.open("rb") as opened:
        head = opened.read(_HEAD_BYTES)
    if options.encoding == TextOptions.encoding and _is_plain(file, head):
        with blamed_on(file):
            text = codecs.getincrementaldecoder(options.encoding)().decode(head)
            text = re.sub("\r\n?", "\n", text) + "\n" * (len(head) < _HEAD_BYTES)
            layout = find_layout(text, options)
            return None if layout.separator == WHITESPACE else layout
    return None


def _leaves_a_quote_open(file: Path) -> bool:
    """Whether a plain text file has a line with an odd number of quotes."""
    with file.open("rb") as opened:
        while block := opened.read(_SCAN_BYTES) + opened.readline(_SCAN_BYTES):
            if b'"' in block:
                if not _is_plain(file, block[:_HEAD_BYTES]):
                    break
                marks = block.translate(None, _NEITHER_QUOTE_NOR_BREAK)
                if b'"' in marks.replace(b'""', b""):
                    return True
    return False


def _is_plain(file: Path, head: bytes) -> bool:
    is_pattern = "\\" in file.absolute().as_posix()  # DuckDB's globs cannot escape it
    is_packed = file.suffix.lower() in _PACKED_SUFFIXES or head.startswith(b"PAR1")
    return not (is_pattern or is_packed or b"\0" in head)
