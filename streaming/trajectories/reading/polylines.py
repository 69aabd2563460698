"""Unfolds rows that each hold a whole trip, as a list of positions, into a row for each fix."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chameleon.runtime.arrays import Ints
from chameleon.tables import Table

_OPENING = r"(?i)^(\[\s*[\[(]|linestring\s*\()\s*[-+]?\d"
_BETWEEN_POINTS = r"[\])]\s*,\s*[\[(]"
_POINT = r"(?P<lon>[-+]?\d[\d.eE+-]*)[,\s]+(?P<lat>[-+]?\d[\d.eE+-]*)"


def holds_polylines(rows: Table, column: int) -> bool:
    """Whether cells are like `[[-8.6, 41.1], ...]` or `LINESTRING (-8.6 41.1, ...)`."""
    return bool(pc.any(pc.match_substring_regex(rows[:100].text(column), _OPENING)).as_py())


def unfolded(rows: Table, column: int) -> tuple[Table, Ints, Ints]:
    """The fixes, and for each its row and its place in that row's line.

    The longitudes take the place of `column`, and the latitudes are a new last column.
    """
    text = rows.text(column).combine_chunks()
    is_wkt = pc.starts_with(text, "linestring", ignore_case=True)
    lines = pc.if_else(
        is_wkt, pc.split_pattern(text, ","), pc.split_pattern_regex(text, _BETWEEN_POINTS)
    )
    owners = pc.list_parent_indices(lines).to_numpy()
    points = pc.extract_regex(lines.flatten(), _POINT)
    lon, lat = (pa.chunked_array([half.fill_null("")]) for half in points.flatten())
    cells = [lon if c == column else each.take(owners) for c, each in enumerate(rows.columns)]
    schema = replace(rows.schema, names=(*rows.schema.names, rows.schema.names[column]))
    places = np.arange(len(owners)) - np.searchsorted(owners, owners)
    return Table(schema, [*cells, lat], rows.lines[owners]), owners, places
