"""Search among the distances that a sparse matrix holds; the others are unknown."""

from scipy import sparse

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import kernel
from chameleon.search.coordinates import landmark_scaling
from chameleon.search.keys import offer
from chameleon.search.searcher import ScanningSearcher
from chameleon.search.sparse_rows import Compressed, compressed


class KnownPairSearcher(ScanningSearcher):
    """`graph` is symmetric and stores its zero diagonal. A query is a sparse row like its own."""

    grain = 4096

    def __init__(self, graph: sparse.csr_array, copies: Ints) -> None:
        self.graph, self.n_vertices, self.copies = graph, graph.shape[0], copies

    def rows(self, vertices: slice | Ints) -> sparse.csr_array:
        return self.graph[vertices]

    def scan(self, queries: sparse.csr_array, owners: Ints, components: Ints, best: Floats) -> None:
        _scan_entries(compressed(queries), owners, components, best)

    def exits(self, components: Ints) -> tuple[Ints, Floats]:
        return self.known_exits(components, self.graph.data.max() or 1.0, self.copies)

    def coordinates(self, max_columns: int) -> Floats | None:
        if self.graph.nnz < self.n_vertices**2:
            return None
        distances = self.graph.data.reshape(self.graph.shape)
        return landmark_scaling(lambda vertex: distances[vertex], self.n_vertices, max_columns)


@kernel
def _scan_entries(queries: Compressed, owners: Ints, components: Ints, best: Floats) -> None:
    starts, vertices, distances = queries
    for query in range(len(best)):
        for entry in range(starts[query], starts[query + 1]):
            if components[vertices[entry]] != owners[query]:
                offer(best, query, distances[entry], vertices[entry])
