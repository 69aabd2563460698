"""Settles from a text table's first lines its separator, header and decimal mark."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

from chameleon.tables.cells import is_missing, is_number_like, is_number_list
from chameleon.tables.numbered_header import is_numbered_header
from chameleon.tables.records import COMMENT, WHITESPACE, Record, fitted, split_records
from chameleon.tables.row_shape import RowShape
from chameleon.tables.table import NoRowsError, Schema, TableError

_SAMPLE_RECORDS = 200
_SAMPLE_CELLS = 20_000
_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)  # the earlier wins a tie
_MARK_AS_WORD = re.compile(r"\s*(% |# of )")  # "percent" and "number"


@dataclass(frozen=True)
class TextOptions:
    """What the user has said about a text table; None leaves it to the first lines.

    Parameters
    ----------
    encoding : str
        By default UTF-8, with or without a byte-order mark.
    separator : str, optional
        What parts the cells; " " is any run of spaces and tabs.
    decimal : {".", ","}, optional
        The decimal mark.
    header : bool, optional
        Whether the first row holds names.
    sheet : str, optional
        Of a workbook: a name, or a position from 1. By default the only visible one with numbers.
    """

    encoding: str = "utf-8-sig"
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_lines: int = 0
    sheet: str | None = None


@dataclass(frozen=True)
class Layout:
    """How to parse a text table."""

    schema: Schema
    separator: str
    first_data_line: int
    # Gives a ragged row the table's width, or None to drop it. Without it, such a row is an error.
    mend: Callable[[Record, int], list[str] | None] | None = None
    respell: Callable[[str], str] = str  # turns whole lines of another dialect into CSV's
    is_row: Callable[[list[str]], bool] | None = None  # of a line that begins like a comment


LayoutFinder = Callable[[str, TextOptions], Layout]


def find_layout(head: str, options: TextOptions) -> Layout:
    """The layout of the table whose text begins with `head`."""
    lines = head.split("\n", options.skip_lines + 5000)[:-1]
    lines[: options.skip_lines] = [""] * min(options.skip_lines, len(lines))
    separator = options.separator
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?', lines[0], re.IGNORECASE)):  # Excel's
        separator, lines[0] = separator or declared[1], ""
    text = "\n".join(lines)
    separator = separator or max(_SEPARATORS, key=lambda mark: _separator_merit(text, mark))
    records = _sample(text, separator)
    shape = RowShape.of(records, _usual_width(records))
    is_headed = bool(records) and not shape.has_numbers(records[0].cells)
    top = records[0].line if is_headed else 0  # above a header, "# rows,100" is a comment
    records = [row for row in _sample(text, separator, shape.fits) if row.line >= top]
    try:
        heading = find_heading(records, options, partial(_commented_header, lines, separator))
    except NoRowsError:
        list(split_records(text, 1, separator))  # a broken quote is the better explanation
        raise
    decimal = options.decimal or decimal_mark(cell for row in heading.data for cell in row.cells)
    schema = Schema(
        heading.names, decimal, notes=heading.notes, is_decimal_stated=options.decimal is not None
    )
    return Layout(schema, separator, heading.data[0].line, is_row=shape.fits)


class Heading(NamedTuple):
    """What stands above a table's data."""

    names: tuple[str, ...]
    notes: tuple[str, ...]
    data: list[Record]  # the records below it


def find_heading(
    records: list[Record],
    options: TextOptions,
    names_above: Callable[[int, int], list[str]] = lambda line, width: [],
) -> Heading:
    """Part a table's first records; `names_above` finds names in a comment above a line."""
    width = _usual_width(records)
    has_header = options.header
    if has_header and records and all(map(is_number_like, records[0].cells)):
        has_header = not names_above(records[0].line, width)
    header, first = _find_header(records, width, has_header) if records else (None, 0)
    shape = RowShape.of(records[first:], width)
    subheads = list(takewhile(lambda row: shape.is_heading(row.cells), records[first:]))
    subheads = subheads if header else []
    if not (data := records[first + len(subheads) :]):
        raise NoRowsError("there are no rows of data")
    names = header.cells if header else []
    if not header and options.header is not False:
        names = names_above(data[0].line, width)
    if len(names) == width - 1 and _has_row_names(names, data):
        names = ["", *names]
    filled = [row for row in (names, *(row.cells for row in data)) if len(row) == width]
    while width > 1 and filled and not any(row[width - 1] for row in filled):
        width -= 1  # trailing separators
    if names and fitted(names, width) is None:
        raise TableError(
            f"line {(header or data[0]).line} has {len(names)} names but the rows have {width} "
            "values; correct it, or pass --skip-lines or --separator"
        )

    notes = []
    if header and options.header is None and any(map(is_number_like, names)):
        notes.append(f"took the numbers in line {header.line} as column names; see --no-header")
    if titles := [row.line for row in records[:first] if header is None or row.line < header.line]:
        notes.append(f"skipped the text above the table, up to line {titles[-1]}")
    notes += [f"skipped line {row.line}: units or more names, and no numbers" for row in subheads]
    return Heading(tuple(names[:width] or [""] * width), tuple(notes), data)


def _sample(
    text: str, separator: str, is_row: Callable[[list[str]], bool] | None = None
) -> list[Record]:
    return opening(split_records(text, 1, separator, is_row))


def opening(every: Iterable[Record]) -> list[Record]:
    """Enough of the first records to settle a layout."""
    records: list[Record] = []
    with suppress(TableError):  # a wrong separator breaks quotes; a real fault recurs in parsing
        for record in islice(every, _SAMPLE_RECORDS):
            records.append(record)
            if len(records) > 20 and len(records) * len(record.cells) > _SAMPLE_CELLS:
                break
    return records


def _usual_width(records: list[Record]) -> int:
    """The commonest number of cells, among rows with numbers if there are any."""
    with_numbers = [row for row in records if any(map(is_number_like, row.cells))]
    widths = Counter(len(row.cells) for row in with_numbers or records)
    in_all = Counter(len(row.cells) for row in records)
    return max(widths, key=lambda width: (widths[width], in_all[width]), default=0)


def _separator_merit(text: str, separator: str) -> tuple[int, float]:
    """The right separator leaves the most digits in cells that are numbers."""
    records = _sample(text, separator)
    width = _usual_width(records)
    rows = [row.cells for row in records if len(row.cells) == width]
    if width < 2:
        # Wins only if nothing splits the rows, and then a tab is the least likely to do harm.
        return 0, 0.5 * (separator == "\t")
    if separator == WHITESPACE:
        # Spaces also occur inside the text cells of other tables, as in "12 High St,1.5".
        # In "shop 0, 12, 34", neither "0," nor "12," ends in a decimal comma.
        words = [c for row in rows for c in row if c.endswith(",") or not is_number_like(c)]
        if 2 * sum(bool(re.search("[,;|]", word)) for word in words) >= len(rows) or (
            len(words) >= len(rows) and _separator_merit(text, "\t")[0]
        ):
            return 0, 0
        if any("," in row[-1] for row in rows) and _has_header_with_commas(text):
            return 0, 0  # "Jan 2024,15" does not end in a decimal comma
    numbers = "".join(
        cell for row in rows for cell in row if is_number_like(cell) or is_number_list(cell)
    )
    return sum(map(str.isdigit, numbers)), len(rows)


def _has_header_with_commas(text: str) -> bool:
    """Whether commas split the line above the first numbers as they do the rows."""
    records = _sample(text, ",")
    above = list(takewhile(lambda row: not any(map(is_number_like, row.cells)), records))
    return 0 < len(above) < len(records) and len(above[-1].cells) == _usual_width(records) > 1


def _find_header(
    records: list[Record], width: int, has_header: bool | None
) -> tuple[Record | None, int]:
    """The header, and the index of the first record of data."""
    if has_header is not None:
        return (records[0], 1) if has_header else (None, 0)
    first = _first_data_record(records, width)
    if first is None:  # no numbers anywhere, so nothing tells a header from data
        counts = (sum(map(bool, row.cells)) for row in records)
        top = next((at for at, count in enumerate(counts) if count >= min(width, 2)), 0)
        return records[top], top + 1  # but a lone cell above is a title
    above = records[first - 1].cells if first else []
    has_names_above = len(above) >= width and all(above[1:width])
    if not has_names_above and is_numbered_header(records[first:]):
        return records[first], first + 1

    # Of the lines that touch each other above the data, the fullest is the header. Any below
    # it are left to the caller, so that a row of missing values is not dropped.
    top = max(first - 1, 0)
    while top and _last_line(records[top - 1]) == records[top].line - 1:
        top -= 1

    def fullness(index: int) -> tuple[bool, int]:
        cells = records[index].cells
        return fitted(cells, width) is not None, sum(map(bool, cells))

    best = max(range(top, first), key=fullness, default=None)
    if best is None:
        return None, 0
    fits, filled = fullness(best)
    is_remark = records[best].cells[0].startswith(("#", "%"))
    stands_apart = records[best].line < records[first].line - 1
    lone_cell = filled == 1 and width > 1 and (width > 2 or not fits)
    if lone_cell or (not fits and (is_remark or stands_apart)):
        if best == first - 1 and width == 2 and not stands_apart and not is_remark:
            line, cells = records[best]
            raise TableError(
                f"line {line}: {cells[0][:40]!r} stands above two columns; if it is a title pass "
                f"--skip-lines {line}, and if it names one column with decimal commas pass "
                "--separator ';'"
            )
        return None, first
    if all(map(is_missing, records[best].cells)):
        return None, best
    return records[best], best + 1


def _last_line(record: Record) -> int:
    return record.line + sum(cell.count("\n") for cell in record.cells)


def _first_data_record(records: list[Record], width: int) -> int | None:
    shape = RowShape.of(records, width)
    for index, (_, cells) in enumerate(records):
        if all(map(is_number_like, cells)) or shape.has_numbers(cells):
            return index
    return None


def _has_row_names(names: list[str], data: list[Record]) -> bool:
    """Whether the header is one short because R wrote it, which names no column for row names."""
    firsts = [row.cells[0] for row in data]
    return (
        not any(map(is_number_like, names))
        and any(fitted(row.cells, len(names)) is None for row in data)
        and len(set(firsts)) == len(firsts)
        and all(cell.isdecimal() or not is_number_like(cell) for cell in firsts)
    )


def _commented_header(lines: list[str], separator: str, line: int, width: int) -> list[str]:
    """The names in a comment just above the data, where `numpy.savetxt` puts them."""
    above = next(filter(str.strip, reversed(lines[: line - 1])), "")
    if not (comment := COMMENT.match(above)):
        return []
    is_name = separator != WHITESPACE and _MARK_AS_WORD.match(above)
    for _, cells in _sample(above[comment.end() :], separator):
        is_near = is_name or lines[line - 2] == above
        if is_near and len(cells) == width and not any(map(is_number_like, cells)):
            return [comment[0].lstrip() + cells[0], *cells[1:]] if is_name else cells
    return []


def decimal_mark(cells: Iterable[str]) -> str:
    numbers = list(filter(is_number_like, cells))
    # 1,234 is no evidence: it is refused later unless other cells or the user settle it.
    telling = [cell for cell in numbers if not re.fullmatch(r"\D*[1-9]\d{0,2}([.,]\d{3})+", cell)]
    commas = sum(cell.rfind(",") > cell.rfind(".") for cell in telling)
    points = sum(cell.rfind(".") > cell.rfind(",") for cell in telling)
    return "," if commas > points else "."
