"""The ε-neighbourhood graph."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from chameleon.graph.builder import Builder, bridge_lengths, neighbor_lengths
from chameleon.graph.groups import linked_groups
from chameleon.graph.structure import kernel_csr
from chameleon.graph.symmetric import Adjacency
from chameleon.runtime.parameters import check_count
from chameleon.search.index import Edges, Index, Neighbors

_COVERED_SHARE = 0.9  # of the vertices have their k nearest within the default radius
_ROUNDING = 1 + 1e-6  # a pair at exactly the radius is joined, though lengths are float32


@dataclass(frozen=True)
class EpsilonGraph(Builder):
    """Joins all vertices that lie within `radius` of each other, then bridges the components.

    Parameters
    ----------
    radius : float, optional
        In the metric's own units. By default nine vertices in ten have their `n_neighbors` nearest
        within it, unless it must be smaller to respect `max_entries`.
    max_entries : int
        The most that the vertices times the largest degree may come to, which bounds the memory.
    weights : str
        As for `UnionGraph`; "unweighted" gives the plain graph.
    """

    radius: float | None = None
    max_entries: int = 20_000_000

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("max_entries", self.max_entries)
        if self.radius is not None and not self.radius > 0:
            raise ValueError(f"radius must be positive or None; got {self.radius!r}")

    def join(self, index: Index, neighbors: Neighbors) -> tuple[Adjacency, Edges]:
        n, k = neighbors.indices.shape
        reach, longest = self._reach(index, neighbors) * _ROUNDING, self.max_entries // n
        while k < n - 1 and (all_listed_below := neighbors.distances[:, -1].min()) <= reach:
            if k < longest:
                k = min(4 * k, longest, n - 1)
                neighbors = neighbor_lengths(index, k)
            elif self.radius is None:
                reach = all_listed_below / _ROUNDING
            else:
                raise ValueError(
                    f"radius={self.radius:g} gives too many edges: some of the {n:,} vertices have "
                    f"{k:,} neighbours or more, and listing them would pass max_entries="
                    f"{self.max_entries:,}. Lower the radius, or use the 'union' graph."
                )
        return join_within(index, neighbors, reach)

    def _reach(self, index: Index, neighbors: Neighbors) -> float:
        """The radius as a stored length."""
        if self.radius is not None:
            return min((self.radius / index.unit) ** (1 / index.power), 1e38)
        farthest = neighbors.distances.max(axis=1, initial=0, where=neighbors.indices >= 0)
        return float(np.quantile(farthest, _COVERED_SHARE))


def join_within(index: Index, neighbors: Neighbors, reach: float) -> tuple[Adjacency, Edges]:
    """Join the listed pairs up to length `reach`. Long lists cost no more than their entries."""
    n = len(neighbors.indices)
    near = (neighbors.distances <= reach) & (neighbors.indices >= 0)
    bridges = bridge_lengths(index, linked_groups(np.where(near, neighbors.indices, -1)))
    starts = np.r_[0, near.sum(axis=1).cumsum()]
    lengths = sparse.csr_array((neighbors.distances[near], neighbors.indices[near], starts), (n, n))
    lengths += sparse.csr_array((bridges.lengths, (bridges.sources, bridges.targets)), (n, n))
    lengths = lengths.maximum(lengths.T)  # the two ends may have rounded differently
    return Adjacency(*kernel_csr(lengths)), bridges
