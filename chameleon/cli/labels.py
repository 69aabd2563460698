"""Writes the labels, beside the columns that were not clustered on."""

from collections.abc import Sequence
from typing import IO

import numpy as np

from chameleon.cli.series import Rows
from chameleon.runtime.arrays import Floats, Ints
from chameleon.tables import names_beside, write_csv

_SCORES_OF_EMPTY_ROW = {"probability": 0.0, "outlier_score": np.nan}


def write(
    file: IO[bytes],
    rows: Rows,
    labels: Ints,
    levels: Sequence[Ints],
    scores: tuple[Floats, Floats] | None,
    header: bool = True,
) -> int:
    """`scores` are the probabilities and the outlier scores. Return the number of rows."""
    added = {"cluster": labels} | {f"level_{at}": level for at, level in enumerate(levels)}
    added |= zip(_SCORES_OF_EMPTY_ROW, (each.round(4) for each in scores or ()), strict=False)
    if rows.is_filled is not None:
        for name, values in added.items():
            added[name] = np.full(len(rows.is_filled), _SCORES_OF_EMPTY_ROW.get(name, -1))
            added[name][rows.is_filled] = values
    write_csv(file, names_beside(rows.names, list(added)), [*rows.texts, *added.values()], header)
    return len(added["cluster"])
