"""Do one day's hotspots hold the next day's fishing? Writes paper/results/vessels.csv.

Data: Alibaba Tianchi, "Smart Ocean Construction" contest, 2020, round 2, as
$CHAMELEON_DATA/vessels/tianchi*.tar.xz. Every method's area is a set of the same grid's cells.
"""

import os
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from chameleon.arrays import Ints
from streaming.trajectories.hotspots import Period, Settings, hotspots_by_period
from streaming.trajectories.reading import read_traces

_RESULT = Path(__file__).parents[1] / "results" / "vessels.csv"
_TUNING_PAIRS = 18  # the default block length was chosen on these, so they are left out


def areas(published: Period, shaped: Period) -> Iterator[tuple[str, Ints]]:
    """The cells that each method claims."""
    # Plain k-means puts every position in a cluster: whatever K is, it claims every occupied cell.
    yield "plain k-means", published.cells
    hottest = published.cells[np.argsort(-published.heat, kind="stable")]
    for name, period in (("k-means", published), ("Chameleon", shaped)):
        cells = np.concatenate([hottest[:0], *(hotspot.cells for hotspot in period.hotspots)])
        yield f"revisits + {name}", cells
        yield f"heat map at the area of revisits + {name}", hottest[: len(cells)]


def main() -> None:
    """Pool the later pairs of consecutive periods."""
    settings = Settings()
    [archive] = Path(os.environ["CHAMELEON_DATA"], "vessels").glob("tianchi*.tar.xz")
    with TemporaryDirectory() as folder, tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
        with read_traces(f"{folder}/*/*.csv") as traces:
            published = list(hotspots_by_period(traces, replace(settings, method="kmeans")))
            shaped = list(hotspots_by_period(traces, settings))
    pairs = [
        (now, other, after)
        for (now, after), other in zip(pairwise(published), shaped, strict=False)
        if after.start == now.start + settings.period
    ]
    rows = [
        (name, 1, len(cells), after.heat[np.isin(after.cells, cells)].sum(), after.heat.sum())
        for now, other, after in pairs[_TUNING_PAIRS:]
        for name, cells in areas(now, other)
    ]
    columns = ["method", "pairs", "cells", "held", "next_positions"]
    table = pd.DataFrame(rows, columns=columns).groupby("method", sort=False).sum()
    table["per_km2"] = table.held / (table.cells * (settings.cell / 1000) ** 2)
    table["times_plain"] = table.per_km2 / table.per_km2["plain k-means"]
    table["coverage"] = table.held / table.next_positions
    table.round(3).to_csv(_RESULT)
    print(table.round(3).to_string())
    print(f"stopped: {sum(p.selection.stop is not None for p in shaped)} of {len(shaped)} periods")


if __name__ == "__main__":
    main()
