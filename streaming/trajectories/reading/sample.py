"""Keeps a bounded sample of a record's fixes, in which tracks can still be followed."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from chameleon.runtime.arrays import Floats, Ints
from chameleon.tables import Table
from streaming.trajectories.reading.steps import in_metres

_MOST_ROWS = 50_000
_SPELL = 600  # seconds


class SampledFixes(NamedTuple):
    """In time order."""

    times: Floats
    places: Floats  # metres from the Earth's centre
    files: pd.Series
    cells: dict[int, pd.Series]  # by the column's position


class Sample:
    """Holds all fixes of some spells of time, which are spread over the whole record."""

    def __init__(self, columns: list[int]) -> None:
        self._columns = columns
        self._pieces: list[pa.Table] = []
        self._n_rows, self._rank_limit = 0, np.iinfo(np.uint64).max

    def add(self, rows: Table, fixes: pa.Table) -> None:
        """`fixes` has the `file`, `time`, `lon`, `lat` and `hidden` of each of the rows."""
        time, lon, lat = (fixes[name].to_numpy() for name in ("time", "lon", "lat"))
        ranks = pd.util.hash_array(np.floor(time / _SPELL))
        is_usable = np.isfinite(time) & (abs(lon) <= 180) & (abs(lat) <= 90)
        is_usable &= ((lon != 0) | (lat != 0)) & ~fixes["hidden"].to_numpy()
        chosen = np.flatnonzero(is_usable & (ranks < self._rank_limit))
        if not len(chosen):
            return
        piece = {name: fixes[name] for name in ("file", "time", "lon", "lat")}
        piece |= {str(column): rows.text(column) for column in self._columns}
        self._pieces.append(pa.table(piece | {"rank": ranks}).take(chosen))
        self._n_rows += len(chosen)
        if self._n_rows > 2 * _MOST_ROWS:
            held = pa.concat_tables(self._pieces)
            ranks = held["rank"].to_numpy()
            kept: Ints = np.argsort(ranks, kind="stable")[:_MOST_ROWS]
            self._pieces, self._n_rows = [held.take(kept)], _MOST_ROWS
            self._rank_limit = ranks[kept[-1]]

    def fixes(self) -> SampledFixes | None:
        if not self._pieces:
            return None
        held = pa.concat_tables(self._pieces).sort_by("time").to_pandas()
        places = in_metres(held["lon"].to_numpy(), held["lat"].to_numpy())
        cells = {column: held[str(column)] for column in self._columns}
        return SampledFixes(held["time"].to_numpy(), places, held["file"], cells)
