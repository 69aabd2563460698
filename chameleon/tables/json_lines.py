"""Reads JSON lines: an object on each line, whose keys name the columns."""

import json
import re
import warnings
from collections.abc import Iterator
from itertools import chain

import numpy as np

from chameleon.tables import arrow
from chameleon.tables.records import COMMENT
from chameleon.tables.table import Schema, Table, TableError

OPENING = re.compile(r'(?:\s*(?:#|//|```).*\n)*+\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def json_chunks(head: str, blocks: Iterator[str], skip_lines: int) -> Iterator[Table]:
    """Yield a table for each block of whole lines. The columns are the keys of the first rows."""
    schema, first_line, known = None, 1, set[str]()
    for block in chain([head], blocks):
        rows = {
            line: _row(text, line)
            for line, text in enumerate(block.split("\n"), first_line)
            if line > skip_lines and text.strip() and not COMMENT.match(text)
        }
        first_line += block.count("\n")
        keys = dict.fromkeys(chain.from_iterable(rows.values()))
        if schema is None:
            schema = Schema(tuple(keys), is_decimal_stated=True)
        elif late := [key for key in keys if key not in known]:
            warnings.warn(f"left out {', '.join(late[:10])}: not in the first rows", stacklevel=1)
        known.update(keys)
        columns = [
            arrow.text_column([row.get(name, "") for row in rows.values()]) for name in schema.names
        ]
        yield Table(schema, columns, np.array(list(rows), np.int64))


def _row(text: str, line: int) -> dict[str, str]:
    try:
        value = json.loads(text)
        if isinstance(value, dict):
            return dict(_cells(value, ""))
        fault = "it holds no keys"
    except (ValueError, RecursionError) as error:
        fault = str(error).partition(":")[0]
    raise TableError(
        f"line {line} is not one JSON object ({fault}); correct it, or save the table with an "
        "object on each line, as pandas' to_json(orient='records', lines=True) does"
    )


def _cells(row: dict[str, object], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in row.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        elif isinstance(value, str | None):
            yield prefix + key, (value or "").strip()
        elif type(value) in (int, float):
            yield prefix + key, repr(value)
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False)
