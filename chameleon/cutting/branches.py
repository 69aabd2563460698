"""A tree read as branches: each merge adds its lighter side to its heavier one.

Any set of merges can then be undone, and not only the last ones.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from chameleon.graph.groups import compact
from chameleon.runtime.arrays import Csr, Floats, Ints, Mask
from chameleon.runtime.kernels import lean_kernel


class Branches(NamedTuple):
    children: Ints  # of each merge: its lighter node, then its heavier one
    shares: Floats  # of all mass, in each node

    @property
    def lighter(self) -> Floats:
        return self.shares[self.children[:, 0]]

    def totals(self, rows: Floats) -> Floats:
        """For each node, the sum of the rows at and below it. Those of merges may be left off."""
        totals = np.zeros((len(self.shares), rows.shape[1]))
        totals[: len(rows)] = rows
        _add_up(self.children, totals)
        return totals

    def to_undo(self, priorities: Floats, count: int | None) -> Mask:
        """The merges of highest priority that give `count` clusters, or all above zero.

        A merge ranks as high as any within its lighter side, which cannot come off without it.
        """
        raised = np.r_[np.full(len(priorities) + 1, -np.inf), priorities]
        ranks = np.empty(len(priorities))
        _raise(self.children, raised, ranks)
        if count is None:
            return ranks > 0
        undone = np.zeros(len(ranks), bool)
        undone[np.argsort(ranks, kind="stable")[len(ranks) + 1 - count :]] = True
        return undone

    def cores(self, undone: Mask) -> Ints:
        """Each part's cluster, or -1 if it was merged in above a larger branch that comes off."""
        cores = np.full(len(self.shares), len(self.shares) - 1, np.int32)
        _mark_cores(self.children, self.shares, undone, np.zeros(len(cores)), cores)
        return cores[: len(undone) + 1]


def branches_of(linkage: Floats, part_masses: Floats) -> Branches:
    children, nodes = linkage[:, :2].astype(np.int64), np.empty(2 * len(linkage) + 1)
    masses = Branches(children, nodes).totals(part_masses[:, None])[:, 0]
    is_swapped = masses[children[:, 0]] > masses[children[:, 1]]
    children[is_swapped] = children[is_swapped, ::-1]
    return Branches(children, masses / masses[-1])


def spread(csr: Csr, cores: Ints) -> Ints:
    """Give each vertex labelled -1 the label nearest along edges of length 1 / weight."""
    if (loose := cores < 0).any():
        from scipy.sparse.csgraph import dijkstra  # slow to import, and seldom needed

        indptr, indices, weights = csr
        lengths = sparse.csr_array((1 / weights.astype(np.float64), indices, indptr))
        rim = np.flatnonzero(~loose & np.logical_or.reduceat(loose[indices], indptr[:-1]))
        nearest = dijkstra(lengths, indices=rim, min_only=True, return_predecessors=True)[2]
        cores[loose] = cores[nearest[loose]]
    return compact(cores)


@lean_kernel
def _add_up(children: Ints, totals: Floats) -> None:
    for step in range(len(children)):
        for column in range(totals.shape[1]):
            both = totals[children[step, 0], column] + totals[children[step, 1], column]
            totals[len(children) + 1 + step, column] += both


@lean_kernel
def _raise(children: Ints, highest: Floats, ranks: Floats) -> None:
    for step in range(len(children)):
        node = len(children) + 1 + step
        ranks[step] = max(highest[node], highest[children[step, 0]])
        highest[node] = max(ranks[step], highest[children[step, 1]])


@lean_kernel
def _mark_cores(children: Ints, shares: Floats, undone: Mask, shed: Floats, cores: Ints) -> None:
    """`shed` is the largest branch that comes off below each node, along its heavier sides."""
    for step in range(len(children)):
        light, heavy = children[step, 0], children[step, 1]
        shed[len(children) + 1 + step] = max(shed[heavy], shares[light] * undone[step])
    for step in range(len(children) - 1, -1, -1):
        light, heavy = children[step, 0], children[step, 1]
        cores[heavy] = cores[len(children) + 1 + step]
        cores[light] = (
            light if undone[step] else -1 if shares[light] < shed[heavy] else cores[heavy]
        )
