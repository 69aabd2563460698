"""Whether a table that nobody has explained holds a graph."""

from enum import Enum, auto

import numpy as np

from chameleon.graph.edge_names import is_measurement, is_weight, named_ends
from chameleon.runtime.arrays import Floats, Ints
from chameleon.search.similarities import why_similarities
from chameleon.tables.edges import numbered_ends, other_columns
from chameleon.tables.table import Table

_FEWEST_NODES, _OPENING, _MOST_OTHERS = 8, 100, 2
_SHARED, _COUNTED, _SPARSE = 0.2, 0.9, 0.02
_NEARLY_ALL = 0.9
_BEYOND_CHANCE = 7  # a count that is expected to be this large is 0 once in a thousand times


class Holds(Enum):
    POINTS = auto()
    EITHER = auto()
    GRAPH = auto()


def judge_square(values: Floats) -> Holds:
    if not (values >= 0).all():
        return Holds.POINTS
    is_hollow, is_symmetric = not values.diagonal().any(), np.allclose(values, values.T)
    if not (is_hollow or is_symmetric) or len(values) < _FEWEST_NODES:
        return Holds.POINTS
    is_sparse = (values == 0).mean() > 0.25
    if is_hollow and is_symmetric and is_sparse and why_similarities(values):
        return Holds.GRAPH
    return Holds.EITHER if is_sparse or why_similarities(values) else Holds.POINTS


def judge_edges(table: Table, ends: tuple[int, int], excluded: set[int]) -> Holds:
    is_named = named_ends([table.schema.names[column] for column in ends]) is not None
    others = other_columns(table, ends, excluded)
    if not is_named and len(others) > _MOST_OTHERS:
        return Holds.POINTS
    is_text = not any(map(table.is_numeric, ends))
    ids = None if is_text else _whole_numbers(table, ends)
    if not is_text and ids is None:
        is_flawed = is_named and all(_is_mostly_digits(table, column) for column in ends)
        return Holds.EITHER if is_flawed else Holds.POINTS
    numeric = [table.name(column) for column in others if table.is_numeric(column)]
    n_measured = sum(map(is_measurement, numeric))
    pairs = numbered_ends(table, ends)[1] if ids is None else ids
    if is_named:
        return _judge_named(pairs, is_text, n_measured, any(map(is_weight, numeric)))
    if _shared(*pairs.T) < _SHARED or n_measured > 1 + (not any(table.schema.names)):
        return Holds.POINTS
    if not is_text:
        return _judge_numbers(pairs, is_headed=any(table.schema.names))
    if not n_measured:
        return Holds.GRAPH
    if pairs.max() + 1 < _FEWEST_NODES or 2 * _n_distinct(pairs) < len(pairs):
        return Holds.POINTS  # two categories beside a measurement
    is_weighted = any(map(is_weight, numeric)) or (not any(table.schema.names) and n_measured == 1)
    return Holds.GRAPH if is_weighted else Holds.EITHER


def _judge_named(pairs: Ints, is_text: bool, n_measured: int, has_weight: bool) -> Holds:
    """Trips and intervals have a from and a to as well."""
    if n_measured > 1:
        if _shared(*pairs.T) < _SHARED:
            return Holds.POINTS
        return Holds.GRAPH if has_weight and is_text else Holds.EITHER
    has_cycles = _n_distinct(pairs) >= len(np.unique(pairs))
    return Holds.GRAPH if is_text or has_weight or has_cycles else Holds.EITHER


def _judge_numbers(pairs: Ints, is_headed: bool) -> Holds:
    """Measurements are now and then equal, in a row or between rows, and have no reason to be the
    numbers from 1 to n, or to avoid the values next to those of the other column."""
    first, second = pairs.T
    nodes, n_edges = np.unique(pairs), len(pairs)
    n_fewer, n_more = sorted(len(np.unique(column)) for column in pairs.T)
    if len(nodes) < _FEWEST_NODES or n_more == n_edges or n_fewer < 2:
        return Holds.POINTS
    is_counted = nodes[0] <= 1 and len(nodes) >= _COUNTED * (np.ptp(nodes) + 1)
    step = np.gcd.reduce(np.diff(nodes))
    if not is_counted and 3 * _shared(first, second + step) > _shared(first, second):
        return Holds.POINTS
    n_loops = int((first == second).sum())
    n_near = max((first + step == second).sum(), (first - step == second).sum())
    if _n_distinct(pairs) < n_edges:
        is_multigraph = not is_headed and not n_loops and n_near >= _BEYOND_CHANCE
        return Holds.EITHER if is_multigraph else Holds.POINTS
    is_sorted = any((np.diff(column) >= 0).all() for column in pairs.T)
    is_complete = is_counted and len(nodes) == np.ptp(nodes) + 1
    if n_loops:
        is_sparse = is_sorted and n_edges < _SPARSE * len(nodes) ** 2
        has_too_many = n_loops > 3 * n_near + _BEYOND_CHANCE and 2 * n_loops < n_edges
        return Holds.EITHER if (is_sparse and not is_headed) or has_too_many else Holds.POINTS
    is_one_way = (first < second).all() or (first > second).all()
    is_two_way = _n_distinct(np.r_[pairs, pairs[:, ::-1]]) == n_edges
    if is_complete and is_sorted and (is_one_way or is_two_way) and not is_headed:
        return Holds.GRAPH
    by_chance = n_edges / len(nodes) + (n_edges / len(nodes)) ** 2 / 2  # loops and repeats
    is_telling = is_complete or is_sorted or not is_counted or by_chance >= _BEYOND_CHANCE
    return Holds.EITHER if is_telling else Holds.POINTS


def _whole_numbers(table: Table, ends: tuple[int, int]) -> Ints | None:
    """Both columns, if they could be ids. Most others show a fraction at once."""
    for rows in (_OPENING, len(table)):
        columns = [table.present_numbers(column, rows) for column in ends]
        for values in columns:
            if values is None or len(values) < min(rows, len(table)):
                return None
            if not ((values >= 0) & (values < 2.0**63) & (values == values.round())).all():
                return None
    return np.array(columns).T.astype(np.int64)


def _is_mostly_digits(table: Table, column: int) -> bool:
    cells = table[:_OPENING].text(column).to_pylist()
    return sum(map(str.isdecimal, cells)) >= _NEARLY_ALL * len(cells)


def _shared(first: Ints, second: Ints) -> float:
    """The share of the richer column's values that the other has too."""
    a, b = np.unique(first), np.unique(second)
    return len(np.intersect1d(a, b, assume_unique=True)) / max(len(a), len(b))


def _n_distinct(pairs: Ints) -> int:
    first, second = pairs.astype(np.uint64).T
    keys = np.sort(first * np.uint64(0x9E3779B97F4A7C15) + second)  # a hash, as ids may be huge
    return 1 + int(np.count_nonzero(np.diff(keys)))
