"""From a table to the cells that a `Preparation` takes, with a word to the user on each choice."""

import argparse
import re
import warnings
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from chameleon.cli.command import Say, tell_guess
from chameleon.preparation import MOST_CATEGORIES, Preparation, category_of
from chameleon.preparation.units import scale_for
from chameleon.runtime.arrays import Floats, Ints
from chameleon.search.metrics import NORMS
from chameleon.tables import Table, TableError, arrow
from chameleon.tables.cells import composed, is_missing

_FEW_VALUES, _PURE = 10, 0.99
_MOSTLY = 0.5  # empty; beyond it, filling spreads a column's few values into false clusters


def prepared(
    table: Table, used: list[int], arguments: argparse.Namespace, say: Say
) -> tuple[Preparation, Floats, list[int]]:
    """Also the columns that were used in the end."""
    if (metric := arguments.metric) == "haversine":
        used = _latitude_first(table, used)
    names = [table.name(column) for column in used]
    if len(set(names)) < len(names):  # then only positions tell them apart
        names = [f"column_{column + 1}" for column in used]
    included = {column for name in arguments.include for column in table.find(name)}
    categories = {
        name: _categories(table, column)
        for name, column in zip(names, used, strict=True)
        if not table.is_numeric(column)
        or (column in included and table.present_numbers(column) is None)
    }
    none = np.empty(0)
    cells = cells_of(table, used, Preparation(names, categories, "fill", none, none, none))
    hollow = set(np.compress(np.isnan(cells).mean(axis=0) > _MOSTLY, used).tolist()) - included
    if hollow and len(hollow) < len(used) and not arguments.columns and metric != "haversine":
        listing = table.listing(sorted(hollow))
        warnings.warn(f"left out {listing}: over half empty; --include overrides", stacklevel=1)
        return prepared(table, [c for c in used if c not in hollow], arguments, say)
    for name, values in categories.items():
        say(f"{name} is text, and counts as {len(values)} categories: {', '.join(values)[:200]}")
        spellings = table.text(used[names.index(name)]).unique().to_pylist()
        if gaps := [each for each in spellings if each and _is_gap(each)]:
            tell_guess(
                f"in {name}, {', '.join(gaps)} stands for a gap; rename it if it is a category"
            )

    scale, is_number = arguments.scale, ~np.isin(names, list(categories))
    if scale == "auto":
        scale = "none"
        is_one_list = any(used == list(places) for places in table.schema.vectors.values())
        if metric in (*NORMS, "sqeuclidean") and is_number.any() and not is_one_list:
            numbers = cells[:, is_number] if categories else cells
            differ, why = scale_for(numbers, [name for name in names if name not in categories])
            scale, other = ("standard", "none") if differ else ("none", "standard")
            done = "standardised the columns" if differ else "left the columns unscaled"
            (tell_guess if differ else say)(f"{done}, as {why}; --scale {other} overrides")
    if metric == "haversine":
        check_degrees(table, used, cells)
        preparation = Preparation.of(np.radians(cells), names, {}, "none", "void")
        preparation = replace(preparation, units=np.degrees(preparation.units))
    else:
        preparation = Preparation.of(cells, names, categories, scale, "fill")
    return replace(preparation, decimal=arguments.decimal), cells, used


def cells_of(table: Table, used: list[int], preparation: Preparation) -> Floats:
    is_text = preparation.is_text
    numbers = table.numbers(np.array(used)[~is_text].tolist(), gaps=True)
    if not is_text.any():
        return numbers
    cells = np.empty((len(table), len(used)))
    cells[:, ~is_text] = numbers
    for at in np.flatnonzero(is_text):
        places, spellings = spelled(table, used[at])
        cells[:, at] = preparation.codes(preparation.names[at], spellings)[places]
    return cells


def spelled(table: Table, column: int) -> tuple[Ints, list[str | None]]:
    """Each cell's place among the column's distinct spellings, of which gaps are None."""
    text = table.text(column)
    spellings = text.unique()
    places = arrow.to_numpy(pc.index_in(text, value_set=spellings))
    texts = [composed(each) for each in spellings.to_pylist()]
    distinct = {each: place for place, each in enumerate(dict.fromkeys(texts))}
    merged = np.array([distinct[each] for each in texts], np.int64)[places]
    return merged, [None if _is_gap(each) else each for each in distinct]


def _is_gap(text: str) -> bool:
    """Among categories, "none" is usually one of them."""
    return is_missing(text) and text.lower() != "none"


def tell_of_gaps(n_holed: int, n_empty: int) -> None:
    if count := n_holed - n_empty:
        tell_guess(
            f"{count:,} row{'s have' if count > 1 else ' has'} gaps; used the values that are there"
        )
    if n_empty:
        have = "s have" if n_empty > 1 else " has"
        warnings.warn(f"{n_empty:,} row{have} too many gaps to place; labelled -1", stacklevel=1)


def warn_of_dividers(preparation: Preparation, cells: Floats, labels: Ints) -> None:
    """A column of a few values parts the rows by itself, whatever the other columns say."""
    step, names = 1 + len(cells) // 2000, preparation.names
    cells, groups = cells[::step], labels[::step].astype(np.int64) + 1
    counts = 1 + (np.diff(np.sort(cells, axis=0), axis=0) > 0).sum(axis=0)
    is_few = counts <= min(_FEW_VALUES, len(cells) // 10)
    if 2 * is_few.sum() > len(names):  # then such columns are what the table is made of
        return
    for column in np.flatnonzero(is_few & (counts > 1) & ~preparation.is_text):
        known = ~np.isnan(cells[:, column])
        codes = np.unique(cells[known, column], return_inverse=True)[1]
        table = np.zeros((groups.max() + 1, counts[column]))
        np.add.at(table, (groups[known], codes), 1)
        if table.max(axis=1).sum() >= _PURE * known.sum() > table.sum(axis=0).max() / 0.9:
            warnings.warn(
                f"{names[column]} has only {counts[column]} values, and no cluster mixes them; if "
                f"it should not split the result, pass --exclude {names[column]}",
                stacklevel=1,
            )


def check_degrees(table: Table, used: list[int], degrees: Floats) -> None:
    is_off_earth = np.abs(degrees) > (90, 360)
    if is_off_earth.any():
        row, axis = np.argwhere(is_off_earth)[0]
        raise TableError(
            f"{table.where(row, used[axis])}: {degrees[row, axis]:g} is not a "
            f"{('latitude', 'longitude')[axis]} in degrees; correct it, or pass --columns LAT,LON"
        )


def _categories(table: Table, column: int) -> list[str]:
    values = sorted({category_of(each) for each in spelled(table, column)[1] if each is not None})
    if not 0 < len(values) <= MOST_CATEGORIES:
        raise TableError(
            f"column {table.name(column)!r} holds {len(values):,} different texts, and only 1 to "
            f"{MOST_CATEGORIES} can be clustered on"
        )
    return values


def _latitude_first(table: Table, columns: list[int]) -> list[int]:
    """In the order given, unless their names say otherwise."""
    if len(columns) != 2 or not all(map(table.is_numeric, columns)):
        count = sum(map(table.is_numeric, columns))
        raise ValueError(f"--metric haversine needs 2 columns, not {count}; pass --columns LAT,LON")
    first, second = (table.name(column).lower() for column in columns)
    is_swapped = re.search(r"(?<![a-z])(lon|lng)|longitude", first) or re.search(
        r"(?<![a-z])lat", second
    )
    return columns[::-1] if is_swapped else columns
