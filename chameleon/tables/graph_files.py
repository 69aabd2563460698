"""Reads the formats that declare a graph: GraphML, GML, Pajek and Matrix Market."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

import numpy as np

from chameleon.graph.network import AUTO, Network, as_names, of_edges, of_networkx
from chameleon.tables.edges import WEIGHT_ADVICE
from chameleon.tables.records import WHITESPACE, split_records
from chameleon.tables.table import TableError

if TYPE_CHECKING:
    import networkx

_GML_OPENING = r"^\s*graph\s*\["
_OPENINGS = {
    "Matrix Market": r"\A%%MatrixMarket",
    "GraphML": r"\A\s*(?=<)(?s:.*?)<graphml\b",
    "GML": _GML_OPENING,
    "Pajek": r"^\s*\*(vertices\s+\d|network\b)",
}


def graph_format(opening: str) -> str | None:
    """The format of a file that begins with this text, if it declares a graph."""
    flags = re.IGNORECASE | re.MULTILINE
    return next((name for name, mark in _OPENINGS.items() if re.search(mark, opening, flags)), None)


def read_graph(content: bytes, form: str, encoding: str, weight: str | None) -> Network:
    if form == "GraphML":  # which declares its own encoding
        graph = _parsed(form, lambda networkx: networkx.read_graphml(io.BytesIO(content)))
        return of_networkx(graph, weight, WEIGHT_ADVICE)
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeError:
        raise TableError(f"the file is not {encoding} text; name its --encoding") from None
    if form == "GML":
        return _gml(text, weight)
    if weight not in (AUTO, None):
        raise TableError(f"the weights of a {form} file have no name; leave out --weight")
    return (_pajek if form == "Pajek" else _matrix_market)(text, weight is not None)


def _parsed(form: str, parse: Callable[..., "networkx.Graph"]) -> "networkx.Graph":
    import networkx

    try:
        return parse(networkx)
    except (networkx.NetworkXError, ParseError, KeyError, ValueError) as error:
        raise TableError(f"the {form} file is damaged or cannot be read ({error})") from error


def _gml(text: str, weight: str | None) -> Network:
    """Nodes go by their labels, if those tell them apart."""
    # Published files repeat edges without saying so, which networkx would refuse.
    text = re.sub(_GML_OPENING, r"\g<0> multigraph 1 ", text, count=1, flags=re.MULTILINE)
    graph = _parsed("GML", lambda networkx: networkx.parse_gml(text, label=None))
    network = of_networkx(graph, weight, WEIGHT_ADVICE)
    labels = [str(label) for _, label in graph.nodes(data="label") if label is not None]
    return replace(network, nodes=as_names(labels)) if len({*labels}) == len(graph) else network


def _matrix_market(text: str, is_weighted: bool) -> Network:
    from scipy import sparse
    from scipy.io import mmread

    try:
        matrix = sparse.coo_array(mmread(io.BytesIO(text.encode())))
    except (ValueError, OverflowError) as error:
        raise TableError(f"the Matrix Market file is damaged ({error})") from error
    if matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind == "c":
        raise TableError(
            f"the matrix is {matrix.shape[0]:,} by {matrix.shape[1]:,} of {matrix.dtype}, but a "
            "graph's is square and real; cluster its rows in Python, after scipy.io.mmread"
        )
    nodes = np.arange(1, matrix.shape[0] + 1)
    return of_edges(nodes, np.c_[matrix.row, matrix.col], matrix.data if is_weighted else None)


def _pajek(text: str, is_weighted: bool) -> Network:
    """networkx's reader needs every vertex to be listed, and misreads lists of neighbours."""
    labels: dict[str, str] = {}
    edges: list[tuple[int, str, str, str]] = []  # line, ends and weight
    section, row = "", 0
    for line, (first, *rest) in split_records(text, 1, WHITESPACE):
        if first.startswith("*"):
            section, row = first.lower(), 0
            if section == "*vertices" and not labels and rest and rest[0].isdecimal():
                labels = {str(node): str(node) for node in range(1, int(rest[0]) + 1)}
        elif section == "*vertices" and first in labels:
            labels[first] = rest[0] if rest else first
        elif section in ("*edges", "*arcs"):
            target, weight, *_ = *(rest or [""]), "1"
            edges.append((line, first, target, "1" if weight.isalpha() else weight))
        elif section in ("*edgeslist", "*arcslist"):
            edges += [(line, first, target, "1") for target in rest]
        elif section == "*matrix":
            row += 1
            cells = enumerate([first, *rest], 1)
            edges += [(line, str(row), str(at), cell) for at, cell in cells if cell.strip("0.")]
    places = {node: at for at, node in enumerate(labels)}
    for line, *pair, _ in edges:
        if not all(end in places for end in pair):
            raise TableError(f"line {line}: an edge needs two vertices from 1 to {len(places):,}")
    ends = np.array([(places[edge[1]], places[edge[2]]) for edge in edges], np.int32)
    is_named = len(set(labels.values())) == len(labels)
    return of_edges(
        as_names(labels.values() if is_named else labels),
        ends.reshape(-1, 2),
        [edge[3] for edge in edges] if is_weighted else None,
        lambda: {"label": list(labels.values())},
        lambda edge: f"line {edges[edge][0]}: ",
    )
