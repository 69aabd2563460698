"""The table that `describe` returns."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from chameleon.answers.contrasts import MOST_VALUES, commonest, contrasts
from chameleon.graph.groups import members_by_group
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.frames import as_pandas
from chameleon.runtime.parameters import name_unlike
from chameleon.series.forms import padded, trimmed

_TYPICAL_ROWS, _MOST_SPARSE_COLUMNS = 3, 100


def description(
    X: Any, labels: Ints, probabilities: Floats, typicality: Floats, is_series: bool
) -> pd.DataFrame:
    X = as_pandas(X)
    clusters, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    ranked = np.argsort(-typicality, kind="stable")
    starts, members = members_by_group(groups[ranked].astype(np.int32))
    typical = [rows[:_TYPICAL_ROWS] for rows in np.split(ranked[members], starts[1:-1])]
    index = X.index if isinstance(X, pd.DataFrame | pd.Series) else pd.RangeIndex(len(labels))
    columns: dict[Any, Any] = {}
    if is_series:
        _check_length(series := padded(X), len(labels))
        last = {"typical_series": [trimmed(series[rows[0]]) for rows in typical]}
    else:
        last, columns = _profiles(X, groups)
    facts = {
        "size": sizes,
        "share": sizes / len(labels),
        "stability": np.bincount(groups, probabilities) / sizes,
        "typical_rows": [index[rows].tolist() for rows in typical],
        **last,
    }
    facts = {name_unlike(name, columns): each for name, each in facts.items()}
    return pd.DataFrame(facts | columns, pd.Index(clusters, name="cluster"))


def _profiles(X: Any, groups: Ints) -> tuple[dict[str, Any], dict[Any, Any]]:
    values, names, texts = columns_of(X, len(groups))
    found, columns = contrasts(values, groups), dict[Any, Any]()
    taken = {*names, *texts}
    for name, text in texts.items():
        codes, spellings = pd.factorize(text)
        if 0 < len(spellings) <= MOST_VALUES:
            best, shares, _ = commonest(codes, groups)
            columns[name] = pd.Series(spellings[best]).where(shares > 0).array
            columns[name_unlike(f"{name}_share", taken)] = shares
    if not sparse.issparse(values) or len(names) <= _MOST_SPARSE_COLUMNS:
        columns |= dict(zip(names, found.means.T, strict=True))
    return {
        "set_apart_by": [found.telling(each, names) for each in range(groups.max() + 1)]
    }, columns


def _check_length(X: Any, n_rows: int) -> None:
    if (count := np.shape(X)[0]) != n_rows:
        raise ValueError(f"X has {count} rows, but {n_rows} were clustered")


def columns_of(X: Any, n_rows: int) -> tuple[Any, list[Any], pd.DataFrame]:
    """The numbers, their columns' names, and the other columns."""
    _check_length(X := as_pandas(X), n_rows)
    if not isinstance(X, pd.DataFrame):
        values = X if sparse.issparse(X) else np.asarray(X).reshape(n_rows, -1)
        if values.dtype.kind in "biuf":
            names = [f"x{column}" for column in range(values.shape[1])]
            values = values if values.dtype.kind == "f" else values.astype(np.float64)
            return values, names, pd.DataFrame()
        X = pd.DataFrame(values).add_prefix("x").infer_objects()
    if X.columns.has_duplicates:
        raise ValueError(f"two columns are named {X.columns[X.columns.duplicated()][0]!r}")
    numbers = X.select_dtypes(["number", "bool"], exclude="timedelta")
    values = numbers.to_numpy(np.float64, na_value=np.nan)
    return values, list(numbers.columns), X.drop(columns=numbers.columns)
