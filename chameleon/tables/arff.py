"""The layout that a Weka ARFF file declares, and its rows respelled as CSV."""

import re

from chameleon.tables.layout import Layout
from chameleon.tables.records import WHITESPACE
from chameleon.tables.table import Schema, TableError

_FLAGS = re.IGNORECASE | re.MULTILINE
RELATION = re.compile(r"^[ \t]*@relation\b", _FLAGS)
FIRST_ROW = re.compile(r"^[ \t]*@data\b.*\n(?:[ \t]*(?:%.*)?\n)*(?=[ \t]*([^%\s].*))", _FLAGS)
_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S+)", _FLAGS)
_UNLIKE_CSV = re.compile(
    rf"(?<![^\s,])(?P<quoted>{_QUOTED})(?:[ \t]+(?=[,%\n]))?"
    r"|(?P<weight>(?:,[ \t]*|[ \t])\{[ \t]*[-+.\de]+[ \t]*\})[ \t]*(?=[%\n])"
    r"|%.*",
    _FLAGS,
)
_ESCAPES = {"t": "\t", "n": " ", "r": " "}  # a line break would shift the line numbers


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
    rows = head[data.end() :]
    is_weighted = "{" in rows and any(found["weight"] for found in _UNLIKE_CSV.finditer(rows))
    schema = Schema(
        tuple(_unquoted(name) if name[0] in "'\"" else name for name, _ in attributes),
        declared_text=frozenset(
            column
            for column, (_, kind) in enumerate(attributes)
            if not kind.lower().startswith(("numeric", "real", "integer"))
        ),
        notes=("ignored the instance weights: each row counts once",) if is_weighted else (),
        is_decimal_stated=True,
    )
    has_commas = "," in _UNLIKE_CSV.sub("", row + "\n") or len(attributes) == 1
    return Layout(schema, "," if has_commas else WHITESPACE, line, respell=_as_csv)


def _as_csv(rows: str) -> str:
    """The same lines with CSV's quotes, and without comments or weights."""

    def respelled(found: re.Match[str]) -> str:
        return '"' + _unquoted(found["quoted"]).replace('"', '""') + '"' if found["quoted"] else ""

    return _UNLIKE_CSV.sub(respelled, rows) if any(mark in rows for mark in "'\"%{") else rows


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1:-1])
