"""Writes the labels, beside the columns that were not clustered on."""

from typing import IO

import numpy as np

from chameleon.cli.series import Rows
from chameleon.runtime.arrays import Floats, Ints
from chameleon.tables import names_beside, write_csv

_OF_EMPTY_ROW = {"cluster": -1, "probability": 0.0, "outlier_score": np.nan}


def write(
    file: IO[bytes],
    rows: Rows,
    labels: Ints,
    scores: tuple[Floats, Floats] | None,
    header: bool = True,
) -> int:
    """`scores` are the probabilities and the outlier scores. Return the number of rows."""
    columns = [labels, *(each.round(4) for each in scores or ())]
    added = dict(zip(_OF_EMPTY_ROW, columns, strict=False))
    if rows.is_filled is not None:
        for name, values in added.items():
            added[name] = np.full(len(rows.is_filled), _OF_EMPTY_ROW[name])
            added[name][rows.is_filled] = values
    write_csv(file, names_beside(rows.names, list(added)), [*rows.texts, *added.values()], header)
    return len(added["cluster"])
