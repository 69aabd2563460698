"""The union graph from approximate neighbours, for many wide rows."""

from dataclasses import dataclass

from chameleon.graph.knn import UnionGraph
from chameleon.runtime.parameters import check_count

FEWEST_ROWS = 10_000  # below this, exact search is as fast


@dataclass(frozen=True)
class ApproximateGraph(UnionGraph):
    """Looks for neighbours only in the `probes` nearest cells, of about 160 rows each.

    It looks in up to four times as many if a sample shows that those miss too many neighbours.
    It needs dense rows under Euclidean or cosine distance. The cells are the index's, so that
    `predict` uses them too; to run this stage alone, pass `probes` to `build_index`.
    """

    probes: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("probes", self.probes)

    def probes_for(self, n_rows: int) -> int | None:
        return self.probes if n_rows >= FEWEST_ROWS else None
