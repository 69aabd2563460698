"""What a checkpoint notes beside its model, so that a later run can check it and carry on."""

import argparse
import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc

from chameleon.tables import Table
from streaming.checkpoint import CHECKPOINT, CheckpointError
from streaming.cli.columns import Columns
from streaming.cli.model_options import MODEL_OPTIONS, flag
from streaming.cli.output import Mark

_FIXED_OPTIONS = (*MODEL_OPTIONS, "scale", "time", "time_format", "columns", "exclude", "scores")
_FIXED_FOR_FILES = ("window", "decimal", "output", "events")
OPENING_ROWS = 20


@dataclass
class Bookmark:
    options: dict[str, str]  # as `spelled_options` gives them
    live: bool
    rows: int = 0
    checksum: int = 0  # of a file's rows so far, or of a pipe's opening rows
    columns: Columns | None = None
    marks: dict[str, Mark] = field(default_factory=dict)

    @classmethod
    def read(cls, path: str) -> Self:
        try:
            with CHECKPOINT.reading(path) as (header, _):
                notes = header["notes"]
        except CheckpointError as error:
            raise ValueError(f"{error}; restore it, or pass --overwrite to start anew") from error
        try:
            saved = cls(**notes)
            saved.options.setdefault("scores", "no --scores")  # version 1 had no such option
            saved.columns = Columns(**notes["columns"])
            saved.marks = {name: Mark(*mark) for name, mark in notes["marks"].items()}
        except (TypeError, KeyError):
            raise ValueError(f"{path} was not saved by chameleon-stream cluster") from None
        return saved

    def check_agrees(self, wanted: "Bookmark", path: str) -> None:
        """Refuse to resume as another kind of run."""
        if self.live and not wanted.live:
            raise ValueError(
                f"{path} has learned from a pipe; to add a file's rows, give - and pipe them in"
            )
        names = _FIXED_OPTIONS if wanted.live else _FIXED_OPTIONS + _FIXED_FOR_FILES
        if changed := [name for name in names if self.options[name] != wanted.options[name]]:
            then, now = (", ".join(b.options[name] for name in changed) for b in (self, wanted))
            raise ValueError(
                f"{path} was made with {then}, but this run has {now}; "
                "repeat its options, or pass --overwrite to start anew"
            )


def spelled_options(arguments: argparse.Namespace) -> dict[str, str]:
    """The options that shape the output, in words that can be compared and shown."""

    def spelled(name: str, value: Any) -> str:
        if not value:
            return f"no {flag(name)}"
        if name in ("output", "events") and value != "-":
            # Seen from the checkpoint, so that their folder may move.
            folder = Path(arguments.checkpoint or ".").resolve().parent
            value = os.path.relpath(Path(value).resolve(), folder)
        shown = ",".join(value) if isinstance(value, list) else value
        return flag(name) if value is True else f"{flag(name)} {shown}"

    return {n: spelled(n, getattr(arguments, n)) for n in (*_FIXED_OPTIONS, *_FIXED_FOR_FILES)}


def checksum_after(checksum: int, rows: Table) -> int:
    """Extend a checksum of cells. Where windows end makes no difference to it."""
    lines = pc.binary_join_element_wise(*map(rows.text, range(len(rows.columns))), "", "\x1f")
    for chunk in lines.chunks:
        whole = pc.binary_join(pa.ListArray.from_arrays([0, len(chunk)], chunk), "")[0]
        checksum = zlib.crc32(whole.as_buffer(), checksum)
    return checksum
