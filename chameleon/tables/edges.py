"""Reads a table as a graph: a row for each edge, or a square of weights."""

import ast
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chameleon.graph.edge_names import named_ends, weight_among
from chameleon.graph.network import (
    AUTO,
    Network,
    as_names,
    columns_of_records,
    of_edges,
    weights_in,
)
from chameleon.runtime.arrays import Floats, Ints
from chameleon.tables import arrow
from chameleon.tables.cells import composed, is_number_like
from chameleon.tables.distances import Square
from chameleon.tables.table import Table, TableError

WEIGHT_ADVICE = "name it with --weight, or pass --weight none"


def other_columns(table: Table, ends: Sequence[int], excluded: set[int]) -> list[int]:
    """A saved index is not among them."""
    names = table.schema.names
    has_index = len(names) > 2 and not names[0] and any(names)
    return [column for column in range(has_index, len(names)) if column not in {*ends, *excluded}]


def end_columns(table: Table, excluded: set[int]) -> tuple[int, int] | None:
    """Those that are named so, or else the first two."""
    names = table.schema.names
    rest = other_columns(table, (), excluded)
    found = named_ends([names[column] for column in rest]) or (0, 1)
    return (rest[found[0]], rest[found[1]]) if len(rest) > 1 else None


def with_first_edge(table: Table, ends: tuple[int, int]) -> Table:
    """With no numbers to go by, the reader takes a first edge for names. Its nodes give it away."""
    names = table.schema.names
    is_text = all(pa.types.is_string(each.type) for each in table.columns)
    if not is_text or named_ends(names) or any(map(is_number_like, names)):
        return table
    first = arrow.from_strings([names[column] for column in ends])
    is_node = all(names[column] for column in ends) and any(
        pc.any(pc.is_in(table.columns[column], value_set=first)).as_py() for column in ends
    )
    if not is_node or any(map(table.is_numeric, range(len(names)))):
        return table
    schema = replace(table.schema, names=("",) * len(names))
    row = Table(schema, [arrow.text_column([name]) for name in names], table.lines[:1] - 1)
    return Table.joined([row, table])


def numbered_ends(table: Table, ends: tuple[int, int]) -> tuple[np.ndarray, Ints]:
    """The nodes in the order in which they appear, and each edge's two positions among them."""
    chunks = [chunk for column in ends for chunk in table.text(column).chunks]
    encoded = pa.chunked_array(chunks, pa.string()).dictionary_encode().combine_chunks()
    codes: Ints = np.from_dlpack(encoded.indices).reshape(2, -1).T
    spellings = encoded.dictionary
    if pc.all(pc.match_substring_regex(spellings, r"^\d+(\.0+)?$")).as_py():
        spellings = pc.replace_substring_regex(spellings, r"\.0+$", "")  # a column of floats
    firsts = np.full(len(spellings), codes.size)
    np.minimum.at(firsts, codes.ravel(), np.arange(codes.size))
    order, places = firsts.argsort(), dict[str, int]()
    numbers = np.empty(len(order), np.int32)
    texts = map(composed, spellings.take(order).to_pylist())
    numbers[order] = [places.setdefault(text, len(places)) for text in texts]
    return as_names(places), numbers[codes]


def edge_network(
    table: Table, ends: tuple[int, int], excluded: set[int], weight: str | None
) -> tuple[Network, Hashable]:
    """Also the name of the weights, if there are any."""
    nodes, pairs = numbered_ends(table, ends)
    for blank in np.flatnonzero(nodes == ""):
        row, end = np.argwhere(pairs == blank)[0]
        raise TableError(f"{table.where(row, ends[end])}: the node is missing; fill it in")
    others = other_columns(table, ends, excluded)
    weights: Sequence[Any] | Floats | None = None
    name: Hashable = None
    if weight is not None and others and table.text(others[0])[0].as_py().startswith("{"):
        weights = weights_in(columns_of_records(_records(table, others)), weight, WEIGHT_ADVICE)
        name = None if weights is None else "the edges' attributes"
    elif name := _weight_name(table, others) if weight == AUTO else weight:
        weights = table.numbers(table.find(str(name))[:1], gaps=True)[:, 0]
    place = table.schema.place
    return of_edges(nodes, pairs, weights, place=lambda at: f"{place} {table.lines[at]}: "), name


def _weight_name(table: Table, others: list[int]) -> Hashable:
    filled = [column for column in others if not table.is_empty(column)]
    numeric = [table.name(column) for column in filled if table.is_numeric(column)]
    return weight_among([*map(table.name, filled)], numeric, WEIGHT_ADVICE)


def _records(table: Table, columns: list[int]) -> list[dict[Hashable, Any]]:
    """Attributes as networkx writes them, such as {'weight': 4}, which spaces split into cells."""
    texts = pc.binary_join_element_wise(*map(table.text, columns), " ").to_pylist()
    parsed = {}
    for text in dict.fromkeys(texts):
        try:
            parsed[text] = dict(ast.literal_eval(text))
        except (SyntaxError, TypeError, ValueError):
            where = table.where(texts.index(text), columns[0])
            raise TableError(f"{where}: cannot read {text[:40]!r}; see --weight none") from None
    return [parsed[text] for text in texts]


def square_network(table: Table, square: Square, is_weighted: bool) -> Network:
    """Nodes are named by a column beside the weights or by the header, or else counted from 1."""
    header = [table.schema.names[column] for column in square.columns]
    beside = [table.text(column).to_pylist() for column in table.beside(square.columns)[:1]]
    counted = [str(row + 1) for row in range(len(table))]
    nodes = next(names for names in (*beside, header, counted) if len(set(names)) == len(table))
    pairs = np.argwhere(square.values != 0)
    weights = square.values[tuple(pairs.T)] if is_weighted else None

    def place(edge: int) -> str:
        return f"{table.where(pairs[edge, 0], square.columns[pairs[edge, 1]])}: "

    return of_edges(as_names(nodes), pairs, weights, place=place)
