"""Joins a time that is spread over columns: a year, and its quarter or its month and day."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from chameleon.tables.cells import plain_name
from chameleon.tables.table import Table, TableError

_MONTHS = "january february march april may june july august september october november december"
_SPELLINGS = {
    "M": {
        spelling: number
        for number, name in enumerate(_MONTHS.split(), 1)
        for digits in (f"{number}", f"{number:02}")
        for spelling in (name, name[:3], name[:4], digits, f"m{digits}")
    },
    "Q": {f"{mark}{number}": number for number in range(1, 5) for mark in ("", "q", "q0", "qtr")},
}
_PARTS = {"month": "M", "quarter": "Q", "qtr": "Q", "period": "MQ"}


def joined_time(table: Table) -> tuple[Table, int] | None:
    """The table with whole times in the year's column, the other parts blank, and that column."""
    names = [plain_name(name) for name in table.schema.names]
    part_name = next((name for name in _PARTS if name in names), None)
    if "year" not in names or part_name is None:
        return None
    year, parts = names.index("year"), [names.index(part_name)]
    cells = table.text(parts[0]).to_pandas().str.lower().str.replace(r"\.0?$", "", regex=True)
    # A `period` says by its letter what it counts.
    units = [u for u in _PARTS[part_name] if part_name != "period" or cells[0][:1] == u.lower()]
    if not units or cells[0] not in _SPELLINGS[unit := units[0]]:
        return None
    numbers = cells.map(_SPELLINGS[unit])
    if (unread := numbers.isna()).any():
        row = int(unread.argmax())
        raise TableError(
            f"{table.where(row, parts[0])}: {table.text(parts[0])[row].as_py()!r} is not a "
            f"{'month' if unit == 'M' else 'quarter'}; correct it or delete the row"
        )
    years, within = table.text(year).to_pandas().str.removesuffix(".0"), numbers.astype(str)
    times: pd.Series = years + unit + within
    if unit == "M" and "day" in names and table.is_numeric(day := names.index("day")):
        parts.append(day)
        times = years + "-" + within.str.zfill(2) + "-" + table.text(day).to_pandas().str.zfill(2)
    columns = {year: times.tolist()} | {part: [""] * len(table) for part in parts}
    filled = [
        pa.chunked_array([columns[at]], pa.string()) if at in columns else values
        for at, values in enumerate(table.columns)
    ]
    renamed = list(table.schema.names)
    renamed[year] = " and ".join(map(table.name, [year, *parts]))
    return Table(replace(table.schema, names=tuple(renamed)), filled, table.lines), year
