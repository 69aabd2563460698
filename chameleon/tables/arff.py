"""The layout that a Weka ARFF file declares."""

import re

from chameleon.tables.layout import Layout
from chameleon.tables.table import Schema, TableError

_FLAGS = re.IGNORECASE | re.MULTILINE
RELATION = re.compile(r"^[ \t]*@relation\b", _FLAGS)
FIRST_ROW = re.compile(r"^[ \t]*@data\b.*\n(?:[ \t]*(?:%.*)?\n)*(?=[ \t]*([^%\s].*))", _FLAGS)
_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\S+)""", _FLAGS)


def arff_layout(head: str) -> Layout:
    """The layout of the ARFF file whose text begins with `head`."""
    data = FIRST_ROW.search(head)
    if not data:
        raise TableError("there are no rows of data after an @data line")
    line, row = head.count("\n", 0, data.end()) + 1, data[1]
    if row.startswith("{"):
        raise TableError(f"line {line}: sparse ARFF is not supported; save it in the dense form")
    attributes = _ATTRIBUTE.findall(head, 0, data.start())
    if not attributes:
        raise TableError("there is no @attribute line above @data")
    schema = Schema(
        tuple(name.strip("'\"") for name, _ in attributes),
        declared_text=frozenset(
            column
            for column, (_, kind) in enumerate(attributes)
            if not kind.lower().startswith(("numeric", "real", "integer"))
        ),
    )
    rows = head[data.end() :]
    quote = '"' if rows.count('"') > rows.count("'") else "'"
    return Layout(schema, "," if "," in row or len(attributes) == 1 else " ", line, quote)
