"""Writes the tree over the rows in Newick, under the names that the table gives them."""

import re
from collections import Counter
from itertools import compress

from chameleon.cli import command
from chameleon.cli.series import Rows
from chameleon.hierarchy import to_newick
from chameleon.runtime.arrays import Floats

_NEARLY_ALL = 0.8  # of the rows; names may repeat a little, where classes repeat much
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")


def write_tree(path: str, linkage: Floats, rows: Rows) -> None:
    count = len(linkage) + 1 if rows.is_filled is None else len(rows.is_filled)
    names = _row_names(rows, count)
    leaves = names if rows.is_filled is None else compress(names, rows.is_filled)
    with command.output_file(path) as file:
        file.write(f"{to_newick(linkage, leaves)}\n".encode())


def _row_names(rows: Rows, count: int) -> list[str]:
    """From the first column that tells the rows apart and is no measurement; else from 1."""
    for text in rows.naming:
        if len(text.unique()) >= _NEARLY_ALL * count:
            names = [" ".join((name or "").splitlines()) for name in text.to_pylist()]
            if 2 * sum(bool(_FRACTION.fullmatch(name)) for name in names) < count:
                return _made_distinct(names)
    return [str(row + 1) for row in range(count)]


def _made_distinct(names: list[str]) -> list[str]:
    uses = Counter(names)
    return [
        name if name and uses[name] == 1 else f"{name}#{row}" for row, name in enumerate(names, 1)
    ]
