"""How each cluster differs from the other rows, column by column."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from chameleon.runtime.arrays import Floats, Ints

MOST_VALUES = 50  # of a text column that is worth a profile
_TELLING, _LEAST_CONTRAST = 3, 0.25
_MOSTLY, _MORE_THAN_USUAL = 0.6, 0.15  # shares of a cluster's rows
_VALUES_AT_ONCE = 4_000_000


class Contrasts(NamedTuple):
    """Each has a row for every group, and a column for every column."""

    means: Floats
    others: Floats  # the mean of all other rows
    deviations: Floats  # the difference, in the column's standard deviations

    def telling(self, group: int, names: Sequence[Any]) -> str:
        sizes = np.abs(self.deviations[group])
        columns = [
            c for c in np.argsort(-sizes, kind="stable")[:_TELLING] if sizes[c] > _LEAST_CONTRAST
        ]
        pairs = (_told_apart(self.means[group, c], self.others[group, c]) for c in columns)
        return ", ".join(f"{names[c]} {pair}" for c, pair in zip(columns, pairs, strict=True))


def contrasts(values: Any, groups: Ints) -> Contrasts:
    """`values` are dense, with NaN for gaps, or sparse. `groups` are numbered from 0."""
    member = sparse.csc_array((np.ones(len(groups)), groups, np.arange(len(groups) + 1)))
    sizes, origin = np.bincount(groups)[:, None], np.zeros(values.shape[1])
    if sparse.issparse(values):
        sums, squares = (member @ values).toarray(), np.ravel(values.power(2).sum(axis=0))
        counts: Floats = sizes * np.ones(values.shape[1])
    else:
        origin = np.nan_to_num(np.fmin.reduce(values[:: 1 + len(values) // 100]))  # for precision
        (sums, counts), squares = np.zeros((2, len(sizes), len(origin))), np.zeros(len(origin))
        for start in range(0, len(values), step := 1 + _VALUES_AT_ONCE // max(len(origin), 1)):
            block, part = values[start : start + step] - origin, member[:, start : start + step]
            block[gaps := np.isnan(block)] = 0
            sums, counts = sums + part @ block, counts + part @ ~gaps
            squares += np.einsum("ij,ij->j", block, block)
    total, count = sums.sum(axis=0), counts.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        means, others = sums / counts, (total - sums) / (count - counts)
        deviations = (means - others) / np.sqrt(squares / count - (total / count) ** 2)
    return Contrasts(
        means + origin, others + origin, np.where(np.isfinite(deviations), deviations, 0)
    )


def among_siblings(values: Any, groups: Ints, families: Ints) -> Contrasts:
    """As `contrasts`, where the other rows are only those of the same family of groups."""
    values = sparse.csr_array(values) if sparse.issparse(values) else values
    found, family_of_row = np.empty((3, len(families), values.shape[1])), families[groups]
    for family in np.unique(families):
        rows, siblings = np.flatnonzero(family_of_row == family), np.flatnonzero(families == family)
        found[:, siblings] = contrasts(values[rows], siblings.searchsorted(groups[rows]))
    return Contrasts(*found)


def commonest(codes: Ints, groups: Ints) -> tuple[Ints, Floats, Floats]:
    """Each group's commonest code, its share there, and its share of all. Gaps are -1."""
    shape = groups.max() + 1, max(codes.max(), 0) + 2
    counts = np.bincount(groups * shape[1] + codes + 1, minlength=shape[0] * shape[1])
    counts = counts.reshape(shape)[:, 1:]
    best, shares = counts.argmax(axis=1), counts.max(axis=1) / np.maximum(counts.sum(axis=1), 1)
    return best, shares, counts.sum(axis=0)[best] / max(counts.sum(), 1)


def is_telling(share: float, usual: float) -> bool:
    return share >= max(_MOSTLY, usual + _MORE_THAN_USUAL)


def shown(value: float, digits: int = 3) -> str:
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:.{digits}g}"


def _told_apart(own: float, other: float) -> str:
    digits = next((each for each in range(3, 12) if shown(own, each) != shown(other, each)), 3)
    return f"{shown(own, digits)} vs {shown(other, digits)}"
