"""The table that `describe` returns."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from chameleon.answers.contrasts import MOST_VALUES, commonest, contrasts
from chameleon.graph.groups import members_by_group
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.parameters import name_unlike

_TYPICAL_ROWS, _MOST_SPARSE_COLUMNS = 3, 100


def description(X: Any, labels: Ints, probabilities: Floats, typicality: Floats) -> pd.DataFrame:
    values, names, texts, index = columns_of(X, len(labels))
    clusters, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    found, columns = contrasts(values, groups), dict[Any, Any]()
    for name, text in texts.items():
        codes, spellings = pd.factorize(text)
        if 0 < len(spellings) <= MOST_VALUES:
            best, shares, _ = commonest(codes, groups)
            columns[name] = pd.Series(spellings[best], clusters).where(shares > 0)
            columns[name_unlike(f"{name}_share", {*names, *texts})] = shares
    if not sparse.issparse(values) or len(names) <= _MOST_SPARSE_COLUMNS:
        columns |= dict(zip(names, found.means.T, strict=True))

    ranked = np.argsort(-typicality, kind="stable")
    starts, members = members_by_group(groups[ranked].astype(np.int32))
    typical = np.split(ranked[members], starts[1:-1])
    facts = {
        "size": sizes,
        "share": sizes / len(labels),
        "stability": np.bincount(groups, probabilities) / sizes,
        "typical_rows": [index[rows[:_TYPICAL_ROWS]].tolist() for rows in typical],
        "set_apart_by": [found.telling(group, names) for group in range(len(clusters))],
    }
    facts = {name_unlike(name, columns): each for name, each in facts.items()}
    return pd.DataFrame(facts | columns, pd.Index(clusters, name="cluster"))


def columns_of(X: Any, n_rows: int) -> tuple[Any, list[Any], pd.DataFrame, pd.Index]:
    """The numbers, their columns' names, the other columns, and the rows' names."""
    if (count := np.shape(X)[0]) != n_rows:
        raise ValueError(f"X has {count} rows, but {n_rows} were clustered")
    if not isinstance(X, pd.DataFrame):
        values = X if sparse.issparse(X) else np.asarray(X).reshape(n_rows, -1)
        if values.dtype.kind in "biuf":
            names = [f"x{column}" for column in range(values.shape[1])]
            values = values if values.dtype.kind == "f" else values.astype(np.float64)
            return values, names, pd.DataFrame(), pd.RangeIndex(n_rows)
        X = pd.DataFrame(values).add_prefix("x").infer_objects()
    if X.columns.has_duplicates:
        raise ValueError(f"two columns are named {X.columns[X.columns.duplicated()][0]!r}")
    numbers = X.select_dtypes(["number", "bool"], exclude="timedelta")
    values = numbers.to_numpy(np.float64, na_value=np.nan)
    return values, list(numbers.columns), X.drop(columns=numbers.columns), X.index
