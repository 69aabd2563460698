"""Eurostat's wide tables: keys joined in the first cell, and flags after the values."""

import re
from functools import partial

from chameleon.tables.layout import Layout, TextOptions
from chameleon.tables.records import Record
from chameleon.tables.table import Schema

# As in `unit,geo\time`, which names the keys of the rows and then what the columns are.
_HEADER = re.compile(
    r'^ *"? *(?P<keys>[\w,]+)\\(time|time_period) *"? *(?P<separator>[\t,;])(?P<times>.+)',
    re.IGNORECASE | re.MULTILINE,
)
_NOTE = "read as Eurostat's table from line {}, without the flags after its values"
_MOST_TITLES = 20
_FLAG = re.compile(r'(?<=[\d:]) +[a-zA-Z@]+(?= *"?$)')


def eurostat_layout(head: str, options: TextOptions) -> Layout | None:
    """None for any other table. Times come out rising, as older files have the latest first."""
    if options.header is False or "\\" not in head or not (header := _HEADER.search(head)):
        return None
    line = head.count("\n", 0, header.start()) + 1
    if not options.skip_lines < line <= options.skip_lines + _MOST_TITLES:
        return None
    separator = header["separator"]
    times = [time.strip(' "') for time in header["times"].rstrip(separator).split(separator)]
    order = _order(times)
    has_commas = separator != "," and re.search(rf"{separator}-?\d+,\d", head)
    schema = Schema(
        (header["keys"], *times[::order]),
        options.decimal or ("," if has_commas else "."),
        notes=(_NOTE.format(line),),
        is_decimal_stated=True,
    )
    respell = partial(_plain_rows, separator=separator, count=len(times), order=order)
    return Layout(schema, separator, line + 1, respell=respell)


def plain_records(records: list[Record]) -> tuple[list[Record], tuple[str, ...]]:
    """A sheet's rows as `eurostat_layout` reads lines, and a note; those of another as they are."""
    for at, (line, cells) in enumerate(records[:_MOST_TITLES]):
        if header := _HEADER.match("\t".join(cells)):
            order = _order(times := [time for time in cells[1:] if time])
            rows = [
                Record(number, [keys, *(_FLAG.sub("", v) for v in values[: len(times)][::order])])
                for number, (keys, *values) in records[at + 1 :]
            ]
            return [Record(line, [header["keys"], *times[::order]]), *rows], (_NOTE.format(line),)
    return records, ()


def _order(times: list[str]) -> int:
    return -1 if times == sorted(times, reverse=True) else 1


def _plain_rows(text: str, separator: str, count: int, order: int) -> str:
    def plain(line: str) -> str:
        keys, *values = line.rsplit(separator, count)
        return separator.join([keys, *(_FLAG.sub("", value) for value in values[::order])])

    return "\n".join(map(plain, text.split("\n")))
