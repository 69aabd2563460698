"""What the package's own summaries share: their micro-clusters are slots of one `Store`."""

from abc import abstractmethod

from chameleon.runtime.arrays import Floats, Ints
from streaming.checkpoint import fill
from streaming.summaries.micro_clusters import MicroClusters
from streaming.summaries.protocol import Summary, drawn_by_weight
from streaming.summaries.store import MEAN_TIME, Store, by_id, faded_weights, micro_clusters


class StoreSummary(Summary):
    store: Store
    fades = True

    @abstractmethod
    def slots(self, clock: float) -> Ints:
        """Those that count now."""

    def micro_clusters(self, clock: float) -> MicroClusters:
        slots = by_id(self.store, self.slots(clock))
        return micro_clusters(self.store, slots, clock if self.fades else 0.0)

    def restore(self, arrays: dict[str, Floats]) -> None:
        """In place, so `arrays` must give the summary's own, not copies."""
        fill(self.arrays(), arrays)

    def mean_times(self, clock: float) -> Floats | None:
        return self.store.moments[by_id(self.store, self.slots(clock)), MEAN_TIME]

    def sample(self, count: int, clock: float) -> MicroClusters:
        slots, faded_to = self.slots(clock), clock if self.fades else 0.0
        drawn = drawn_by_weight(faded_weights(self.store, slots, faded_to), count)
        return micro_clusters(self.store, slots[drawn], faded_to)
