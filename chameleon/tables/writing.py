"""Writes CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from chameleon.tables import arrow
from chameleon.tables.cells import PLAIN_NUMBER


def write_csv(
    file: IO[bytes], names: Sequence[str], columns: Sequence[Any], header: bool = True
) -> None:
    """Write NumPy or Arrow columns as UTF-8; pass `header=False` for a stream's later chunks."""
    if header:
        line, safe = io.StringIO(), _defused(arrow.from_strings(names))
        writer = csv.writer(
            line,
            lineterminator="\n",
            quoting=csv.QUOTE_ALL if _needs_quotes(safe) else csv.QUOTE_MINIMAL,
        )
        writer.writerow(safe.to_pylist())
        file.write(line.getvalue().encode())
    arrays = pa.Table.from_arrays([*map(arrow.from_numpy, columns)], list(names)).columns
    arrays = [_defused(array) if pa.types.is_string(array.type) else array for array in arrays]
    # Arrow quotes all text or none.
    needs_quotes = any(_needs_quotes(array) for array in arrays if pa.types.is_string(array.type))
    options = pyarrow.csv.WriteOptions(
        include_header=False, batch_size=1 << 16, quoting_style="needed" if needs_quotes else "none"
    )
    pyarrow.csv.write_csv(pa.Table.from_arrays(arrays, list(names)), file, options)


def names_beside(names: Sequence[str], added: Sequence[str]) -> list[str]:
    """A header of input columns and `added` ones, in which each added name occurs just once."""
    taken = {name.lower() for name in names}

    def renamed(name: str) -> str:
        return renamed(f"input_{name}") if name in taken else name

    return [*(renamed(name.lower()) if name.lower() in added else name for name in names), *added]


def _needs_quotes(text: pa.Array) -> bool:
    """Semicolons and tabs count, as some spreadsheets split there."""
    return bool(pc.any(pc.match_substring_regex(text, '[,;"\t\r\n]')).as_py())


def _defused(text: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = pc.match_substring_regex(text, r"^\s*[-=+@]")
    if not pc.any(risky).as_py():
        return text
    risky = pc.and_not(risky, pc.match_substring_regex(text, PLAIN_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
