"""Reads the .ts files of aeon and sktime: a series on each line, its channels between colons."""

import re
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from chameleon.tables.table import NoRowsError, Schema, Table, TableError

_FLAGS = re.IGNORECASE | re.MULTILINE
DECLARATION = re.compile(r"^[ \t]*@(problemname|univariate|classlabel|targetlabel)\b", _FLAGS)
_LABELLED = re.compile(r"^[ \t]*@(class|target)label\s+true", _FLAGS)
_STAMPED = re.compile(r"^[ \t]*@timestamps\s+true", _FLAGS)
_DATA = re.compile(r"^[ \t]*@data\b.*\n", _FLAGS)


def ts_table(text: str) -> Table:
    """A column for each channel of each step, empty after a series' end; and any label."""
    if not (data := _DATA.search(text)):
        raise NoRowsError("there are no rows of data after an @data line")
    head, rows, labels, lines = text[: data.end()], [], [], []
    if _STAMPED.search(head):
        raise TableError("series with time stamps are not read from .ts; save them as a long table")
    label, widths = _LABELLED.search(head), set()
    for number, line in enumerate(text[data.end() :].split("\n"), head.count("\n") + 1):
        if not line.strip() or line.lstrip().startswith(("#", "%")):
            continue
        channels = line.replace(" ", "").split(":")
        if label:
            labels.append(line.rpartition(":")[2].strip())
            channels.pop()
        widths.add(len(channels))
        if len(widths) > 1 or not channels:
            raise TableError(f"line {number} lacks a channel or its label, or has one too many")
        steps = zip_longest(*(channel.split(",") for channel in channels), fillvalue="")
        rows.append([value for step in steps for value in step])
        lines.append(number)
    if not rows:
        raise NoRowsError("there are no rows of data after an @data line")
    columns, count = list(zip_longest(*rows, fillvalue="")), widths.pop()
    names = [
        f"step_{at // count + 1}" + (f"_channel_{at % count + 1}" if count > 1 else "")
        for at in range(len(columns))
    ]
    declared = frozenset([len(names)] if label else [])
    schema = Schema(
        (*names, *([label[1].lower()] if label else [])), declared_text=declared, channels=count
    )
    arrays = [
        pa.chunked_array([cells], pa.string())
        for cells in ([*columns, labels] if label else columns)
    ]
    return Table(schema, arrays, np.array(lines))
