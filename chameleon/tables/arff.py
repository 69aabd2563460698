"""The layout that a Weka ARFF file declares, and its rows respelled as CSV."""

import re
from functools import partial

from chameleon.tables.layout import Layout
from chameleon.tables.records import WHITESPACE
from chameleon.tables.table import Schema, TableError

_FLAGS = re.IGNORECASE | re.MULTILINE
RELATION = re.compile(r"^[ \t]*@relation\b", _FLAGS)
FIRST_ROW = re.compile(r"^[ \t]*@data\b.*\n(?:[ \t]*(?:%.*)?\n)*(?=[ \t]*([^%\s].*))", _FLAGS)
_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", _FLAGS)
_VALUE = rf"""{_QUOTED}|[^\s,{{}}]+"""
_SPARSE_ROW = re.compile(rf"""^[ \t]*\{{((?:{_QUOTED}|[^}}'"\n])*)\}}""", _FLAGS)
_SPARSE_CELL = re.compile(rf"\s*(\d+)\s+({_VALUE})\s*(?:,|$)")
_UNLIKE_CSV = re.compile(
    rf"(?<![^\s,])(?P<quoted>{_QUOTED})(?:[ \t]+(?=[,%\n]))?"
    r"|(?P<weight>(?:,[ \t]*|[ \t])\{[ \t]*[-+.\de]+[ \t]*\})[ \t]*(?=[%\n])"
    r"|%.*",
    _FLAGS,
)
_NUMERIC = ("numeric", "real", "integer")
_ESCAPES = {"t": "\t", "n": " ", "r": " "}  # a line break would shift the line numbers


def arff_layout(head: str) -> Layout:
    """The layout of the ARFF file whose text begins with `head`."""
    data = FIRST_ROW.search(head)
    if not data:
        raise TableError("there are no rows of data after an @data line")
    line, row = head.count("\n", 0, data.end()) + 1, data[1]
    attributes = _ATTRIBUTE.findall(head, 0, data.start())
    if not attributes:
        raise TableError("there is no @attribute line above @data")
    for name, kind in attributes:
        if kind.lower().startswith("relational"):
            raise TableError(
                f"the attribute {name} is relational, which is not supported; save the data with "
                "one value in each cell or, if they are series, as a .ts file"
            )
    rows = head[data.end() :]
    is_weighted = "{" in rows and any(found["weight"] for found in _UNLIKE_CSV.finditer(rows))
    schema = Schema(
        tuple(_unquoted(name) if name[0] in "'\"" else name for name, _ in attributes),
        declared_text=frozenset(
            column
            for column, (_, kind) in enumerate(attributes)
            if not kind.lower().startswith(_NUMERIC)
        ),
        notes=("ignored the instance weights: each row counts once",) if is_weighted else (),
        is_decimal_stated=True,
    )
    has_commas = "," in _UNLIKE_CSV.sub("", row + "\n") or len(attributes) == 1 or row[0] == "{"
    respell = partial(_as_csv, omitted=[_omitted_value(kind) for _, kind in attributes])
    return Layout(schema, "," if has_commas else WHITESPACE, line, respell=respell)


def _omitted_value(kind: str) -> str:
    """What a sparse row means by leaving an attribute out: 0, or the first of its categories."""
    if first := re.match(rf"\{{\s*({_VALUE})", kind):
        return first[1]
    return "0" if kind.lower().startswith(_NUMERIC) else "?"


def _dense(row: re.Match[str], omitted: list[str]) -> str:
    cells, given = omitted.copy(), _SPARSE_CELL.findall(row[1])
    if _SPARSE_CELL.sub("", row[1]).strip() or any(int(at) >= len(cells) for at, _ in given):
        raise TableError(
            f"the sparse row {row[0][:60]!r} is not pairs of a position from 0 to "
            f"{len(cells) - 1} and a value; correct it"
        )
    for at, value in given:
        cells[int(at)] = value
    return ",".join(cells)


def _as_csv(rows: str, omitted: list[str]) -> str:
    """The same lines, dense, with CSV's quotes, and without comments or weights."""
    if "{" in rows:
        rows = _SPARSE_ROW.sub(partial(_dense, omitted=omitted), rows)

    def respelled(found: re.Match[str]) -> str:
        return '"' + _unquoted(found["quoted"]).replace('"', '""') + '"' if found["quoted"] else ""

    return _UNLIKE_CSV.sub(respelled, rows) if any(mark in rows for mark in "'\"%{") else rows


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1:-1])
