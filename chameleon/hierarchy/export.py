"""A SciPy linkage in the forms that other tools read."""

import re
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from chameleon.runtime.arrays import Floats

if TYPE_CHECKING:
    import networkx

_PLAIN = re.compile(r"[^\s()\[\]':;,_]+")  # unquoted, an underscore would be read as a space


def to_newick(linkage: ArrayLike, names: Iterable[Hashable] | None = None) -> str:
    """Branch lengths are differences in height. Leaves are named by row number unless `names`.

    Examples
    --------
    >>> to_newick([[0, 1, 0.5, 2], [2, 3, 2.0, 3]], ["a", "b", "St John's"])
    "('St John''s':2,(a:0.5,b:0.5):1.5);"
    """
    merges, leaves = _checked(linkage, names)
    n, children = len(leaves), merges[:, :2].astype(int).tolist()
    heights = [0.0] * n + merges[:, 2].tolist()
    pieces, pending = [], list[int | str]([";", 2 * n - 2])
    while pending:  # not by recursion, as a tree may be as deep as it has rows
        if isinstance(node := pending.pop(), str):
            pieces.append(node)
        elif node < n:
            pieces.append(_quoted(str(leaves[node])))
        else:
            first, second = children[node - n]
            lengths = [f":{heights[node] - heights[child]:.12g}" for child in (first, second)]
            pending += [f"{lengths[1]})", second, f"{lengths[0]},", first, "("]
    return "".join(pieces)


def to_networkx(linkage: ArrayLike, names: Iterable[Hashable] | None = None) -> "networkx.DiGraph":
    """Nodes have SciPy's numbers, a `height` and a `size`, and leaves a `name`.

    Edges lead from the root down, and the graph's attribute "root" is its number.
    """
    import networkx

    merges, leaves = _checked(linkage, names)
    tree = networkx.DiGraph(root=2 * len(merges))
    tree.add_nodes_from(
        (row, {"height": 0.0, "size": 1, "name": name}) for row, name in enumerate(leaves)
    )
    for node, (first, second, height, size) in enumerate(merges.tolist(), len(leaves)):
        tree.add_node(node, height=height, size=int(size))
        tree.add_edges_from([(node, int(first)), (node, int(second))])
    return tree


def _checked(linkage: ArrayLike, names: Iterable[Hashable] | None) -> tuple[Floats, list[Hashable]]:
    merges = np.asarray(linkage, np.float64)
    if merges.ndim != 2 or merges.shape[1] != 4:
        raise ValueError(f"a linkage has four columns; got shape {merges.shape}")
    leaves = list(range(len(merges) + 1) if names is None else names)
    if len(leaves) != len(merges) + 1:
        raise ValueError(
            f"the linkage has {len(merges) + 1:,} leaves, but there are {len(leaves):,} names; "
            "dendrogram() gives the tree over the rows"
        )
    return merges, leaves


def _quoted(name: str) -> str:
    return name if _PLAIN.fullmatch(name) else "'" + name.replace("'", "''") + "'"
