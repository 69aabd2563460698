"""Tells a header of numbers, such as years or pandas' 0, 1, 2, from a first row of data."""

from itertools import pairwise

from chameleon.tables.cells import SERIAL_DATES, is_number_like
from chameleon.tables.records import Record
from chameleon.tables.table import TableError

_YEARS = (1800, 2200)
_TELLING_RUN = 4  # fewer numbers than this may well rise by chance


def is_numbered_header(records: list[Record]) -> bool:
    """Whether the first record names the columns; a `TableError` if that is only likely."""
    line, cells = records[0]
    if _names_its_rows(records):
        return True
    columns = [column for column, cell in enumerate(cells) if is_number_like(cell)]
    if not (run := _rising([cells[column] for column in columns])):
        return False
    if _is_consecutive(run) and run[0] == 0 and not cells[0]:
        return True
    below = [[row[column] for column in columns if column < len(row)] for _, row in records[1:]]
    alike = sum(_is_axis(_rising(row)) for row in below)
    if len(run) < 2 or not _is_axis(run) or 2 * alike >= len(below):
        return False
    values = [cell for row in below for cell in row]
    within = sum(
        cell.isdecimal() and len(cell) < 6 and run[0] <= int(cell) <= run[-1] for cell in values
    )
    if len(run) >= _TELLING_RUN and columns[0] > 0 and 2 * within < len(values):
        return True
    if (
        len(run) >= _TELLING_RUN
        or _are_dates(run)
        or 2 * sum(map(str.isdecimal, values)) < len(values)
    ):
        skip = f"--skip-lines {line - 1} with " if line > 1 else ""
        raise TableError(
            f"line {line} ({', '.join(cells[:4])}) may be column names or data; "
            f"pass {skip}--header or --no-header"
        )
    return False


def _names_its_rows(records: list[Record]) -> bool:
    """Whether the first record repeats the first column, as in a table of distances."""
    corner, *names = records[0].cells
    pairs = list(zip(names, records[1:], strict=False))
    return (
        not is_number_like(corner)
        and len(set(names)) == len(names) >= len(pairs) >= _TELLING_RUN
        and all(name == row.cells[0] for name, row in pairs)
    )


def _rising(cells: list[str]) -> list[int]:
    """The cells as whole numbers if each is above the last, and otherwise none."""
    if not all(cell.isdecimal() and len(cell) < 6 for cell in cells):
        return []
    run = [int(cell) for cell in cells]
    return run if all(a < b for a, b in pairwise(run)) else []


def _is_axis(run: list[int]) -> bool:
    """Whether rising numbers are dates, or count the columns."""
    starts = (0, 1) if len(run) >= _TELLING_RUN else (0,)
    return bool(run) and (_are_dates(run) or (run[0] in starts and _is_consecutive(run)))


def _are_dates(run: list[int]) -> bool:
    is_telling = len(run) >= _TELLING_RUN
    ranges = (_YEARS, SERIAL_DATES) if is_telling else (_YEARS,)
    return (is_telling or _is_consecutive(run)) and any(
        low <= run[0] and run[-1] < high for low, high in ranges
    )


def _is_consecutive(run: list[int]) -> bool:
    return run[-1] - run[0] == len(run) - 1
