"""From a table's columns to points: scaling, categories and gaps. A model keeps it for new rows."""

import reprlib
import unicodedata
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from chameleon.preparation.gaps import donors_among, filled
from chameleon.preparation.order import in_own_order
from chameleon.preparation.scaling import offsets_and_units
from chameleon.runtime.arrays import Floats, Ints, Mask
from chameleon.runtime.frames import as_pandas

MOST_CATEGORIES = 30
_ENOUGH_VALUES = 2 / 3  # of a row's; with fewer it does not shape the clusters, but joins one


def category_of(spelling: str) -> str:
    """What all spellings of a category share, whatever their case or the coding of accents."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", spelling).casefold())


@dataclass(frozen=True, eq=False)
class Preparation:
    """It works on *cells*: a column for each name, with NaN for gaps, and categories as positions.

    Attributes
    ----------
    names : list of str
        The columns that were clustered on.
    categories : dict
        The values of each text column among them, in lower case.
    offsets, units : ndarray
        What is subtracted from each column, and what it is then divided by.
    """

    names: list[str]
    categories: dict[str, list[str]]
    gaps: str  # "fill" them from like rows, or "void" their rows
    offsets: Floats
    units: Floats
    donors: Floats  # points that gaps are filled from
    decimal: str | None = None  # the mark that the user stated, by which new files are read too

    @classmethod
    def of(
        cls,
        cells: Floats,
        names: list[str],
        categories: dict[str, list[str]],
        scale: str,
        gaps: str,
    ) -> Self:
        cells = in_own_order(cells)
        offsets, units = np.zeros(len(names)), np.ones(len(names))
        is_text = np.isin(names, list(categories))
        numbers = cells[:, ~is_text] if categories else cells
        offsets[~is_text], units[~is_text] = offsets_and_units(numbers, scale)
        if categories and numbers.size:  # as weighty as a typical column of numbers
            units[is_text] = 1 / (np.median(np.nanstd(numbers, axis=0) / units[~is_text]) or 1)
        draft = cls(names, categories, gaps, offsets, units, np.empty((0, 0)))
        return replace(draft, donors=donors_among(cells, draft._encoded))

    @property
    def is_text(self) -> Mask:
        return np.isin(self.names, list(self.categories))

    def count_gaps(self, cells: Floats) -> tuple[int, int]:
        """How many rows have gaps to fill, and how many of them have no values to go by."""
        if not (gaps := np.isnan(cells)).any():
            return 0, 0
        return int(gaps.any(axis=1).sum()), int(self._are_empty(gaps).sum())

    def fit(self, model: Any, cells: Floats, known: Ints | None = None) -> Floats:
        """Fit the model, which then prepares new rows alike. Return the points."""
        (points, is_empty), weights = self.points(cells), None
        if is_empty.all():
            raise ValueError("no row has values to go by")
        if (gaps := np.isnan(cells)).any():
            is_full = ~is_empty & (gaps.mean(axis=1) <= 1 - _ENOUGH_VALUES + 1e-9)
            weights = is_full if 2 * is_full.sum() >= (~is_empty).sum() else ~is_empty
        weights = None if weights is None or weights.all() else weights
        known = None if known is None else np.where(is_empty, -1, known)
        model.fit(points, sample_weight=weights, known=known)
        model.adopt(replace(model.fit_, is_empty=model.fit_.is_empty | is_empty, preparation=self))
        return points

    def points(self, cells: Floats) -> tuple[Floats, Mask]:
        """Also which rows have no values to go by."""
        points = self._encoded(cells)
        if not (gaps := np.isnan(points)).any():
            return points, np.zeros(len(points), bool)
        return filled(points, self.donors), self._are_empty(gaps)

    def points_of(self, X: Any) -> tuple[Floats, Mask]:
        """The points of a DataFrame, by its columns' names, or of an array of cells."""
        X, needs = as_pandas(X), f"the model needs {reprlib.repr(self.names)}"
        if hasattr(X, "columns") and any(isinstance(name, str) for name in X.columns):
            if missing := [name for name in self.names if name not in X.columns]:
                raise ValueError(f"column {missing[0]!r} is missing; {needs}")
            if twice := set(X.columns[X.columns.duplicated()]).intersection(self.names):
                raise ValueError(f"two columns are named {min(twice)!r}")
            X = np.column_stack([self._cells_of(name, X[name]) for name in self.names])
        cells = np.asarray(X, np.float64)
        if cells.shape[1:] != (len(self.names),):
            raise ValueError(f"X has shape {cells.shape}, but {needs}")
        return self.points(cells)

    def codes(self, name: str, spellings: list[str | None]) -> Floats:
        """Each text's position among a column's values: NaN for None, and -1 for a new one."""
        places = {category_of(value): place for place, value in enumerate(self.categories[name])}
        return np.array(
            [np.nan if s is None else places.get(category_of(s), -1) for s in spellings]
        )

    def stored(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        arrays = {name: a for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        return {name: value for name, value in vars(self).items() if name not in arrays}, arrays

    def _are_empty(self, gaps: Mask) -> Mask:
        return gaps.sum(axis=1) >= (1 if self.gaps == "void" else gaps.shape[1])

    def _cells_of(self, name: str, column: Any) -> Floats:
        if name not in self.categories:
            return column.to_numpy(np.float64, na_value=np.nan)
        places, spellings = column.factorize()
        return self.codes(name, [*(str(each).strip() for each in spellings), None])[places]

    def _encoded(self, cells: Floats) -> Floats:
        if not self.categories:
            is_idle = not self.offsets.any() and (self.units == 1).all()
            return cells if is_idle else (cells - self.offsets) / self.units
        columns = [
            (column == np.arange(len(self.categories[name]))) + 0 * column  # gaps stay gaps
            if name in self.categories
            else column - offset
            for name, column, offset in zip(
                self.names, cells.T[..., None], self.offsets, strict=True
            )
        ]
        return np.hstack([each / unit for each, unit in zip(columns, self.units, strict=True)])
