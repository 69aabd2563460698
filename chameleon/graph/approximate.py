"""The union graph from approximate neighbours, for large sets of embeddings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from chameleon.graph.knn import UnionGraph
from chameleon.graph.search.index import Index, Neighbors
from chameleon.runtime.arrays import Floats
from chameleon.runtime.parameters import check_count
from chameleon.runtime.threads import map_ranges, thread_count

_FEWEST_VERTICES = 5000  # below this, exact search is as fast
_TRAINING_ROWS_PER_CELL, _TRAINING_ROUNDS = 40, 6
_ROWS_PER_TASK = 2048


@dataclass(frozen=True)
class ApproximateGraph(UnionGraph):
    """Looks for neighbours only in the `probes` nearest of 2√n cells, with faiss.

    It needs the `approximate` extra, and dense rows under Euclidean or cosine distance.
    """

    probes: int = 12

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("probes", self.probes)

    def find_neighbors(self, index: Index, k: int) -> Neighbors:
        if index.n_vertices < _FEWEST_VERTICES:
            return super().find_neighbors(index, k)
        vectors = index.vectors()
        if vectors is None:
            raise ValueError(
                "the approximate graph needs dense rows, and Euclidean or cosine distance"
            )
        faiss, n = _faiss(), len(vectors)
        cells = _cells(faiss, vectors)
        cells.nprobe = self.probes
        found = Neighbors(np.empty((n, k), np.int32), np.empty((n, k), np.float32))

        def search(start: int, stop: int) -> None:
            faiss.omp_set_num_threads(1)  # for this thread alone
            squares, indices = cells.search(vectors[start:stop], k + 1)
            others = np.argsort(indices == np.arange(start, stop)[:, None], kind="stable")[:, :k]
            squares, indices = (np.take_along_axis(a, others, axis=1) for a in (squares, indices))
            found.indices[start:stop] = indices
            found.distances[start:stop] = np.where(
                indices < 0, np.inf, np.sqrt(squares.clip(1e-12))
            )

        threads_before = faiss.omp_get_max_threads()
        try:
            map_ranges(search, n, _ROWS_PER_TASK)
        finally:
            faiss.omp_set_num_threads(threads_before)
        return found


def _cells(faiss: Any, vectors: Floats) -> Any:
    n, width = vectors.shape
    cells = faiss.IndexIVFFlat(faiss.IndexFlatL2(width), width, round(2 * n**0.5))
    cells.cp.niter, cells.cp.max_points_per_centroid = _TRAINING_ROUNDS, _TRAINING_ROWS_PER_CELL
    cells.cp.min_points_per_centroid = 1
    with threadpool_limits(thread_count()):
        cells.train(vectors)
        cells.add(vectors)
    return cells


def _faiss() -> Any:
    try:
        import faiss
    except ImportError:
        raise ValueError(
            "the approximate graph needs faiss: install this package with its [approximate] extra"
        ) from None
    return faiss
