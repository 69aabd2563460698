"""Recursive bisection by METIS, through pymetis."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from scipy import sparse

from chameleon.graph.structure import SMALLEST_WEIGHT, Graph, kernel_csr
from chameleon.partitioning.balance import Balancing
from chameleon.partitioning.flood_fill import connected_pieces
from chameleon.partitioning.heaviest_first import check_shares, split_until_small
from chameleon.refinement.none import NoRefinement
from chameleon.runtime.arrays import Floats, Ints
from chameleon.stages import Coarsener, Refiner

_INTEGER_TOTAL = 2**29  # what weights are scaled to add up to; a 32-bit METIS can still sum them


@dataclass(frozen=True)
class Metis:
    """Like `RecursiveBisection`, but METIS coarsens and refines in its own way.

    Parameters
    ----------
    max_part : float
        The largest share of the total vertex weight that a part may keep.
    smallest_side : float
        The share of a part's weight that each of its two sides gets at least.
    flood_fill : bool
        Whether to split the final parts into their connected pieces.
    """

    max_part: float = 0.025
    smallest_side: float = 0.25
    flood_fill: bool = False

    def __post_init__(self) -> None:
        check_shares(self.max_part, self.smallest_side)

    def partition(
        self,
        graph: Graph,
        fewest: int,
        coarsener: Coarsener,
        refiner: Refiner,
        rng: np.random.Generator,
    ) -> Ints:
        def halve(part: Graph) -> Ints:
            sides = metis_sides(metis_input(part), int(rng.integers(2**31)), self.smallest_side)
            # METIS treats the limit as a wish, and may even leave a side empty.
            heaviest = (1 - self.smallest_side) * float(part.vertex_weights.sum())
            return Balancing(NoRefinement()).refine(part, sides, heaviest)

        parts = split_until_small(_made_safe(graph), fewest, self.max_part, halve, positions=False)
        return connected_pieces(graph, parts) if self.flood_fill else parts


def metis_input(graph: Graph) -> dict[str, Any]:
    """A well-formed graph in the integers that pymetis takes."""
    return {
        "adjacency": _pymetis().CSRAdjacency(graph.indptr, graph.indices.astype(np.int64)),
        "vweights": _positive_integers(graph.vertex_weights),
        "eweights": _positive_integers(graph.weights) if len(graph.weights) else None,
    }


def metis_sides(integer_graph: dict[str, Any], seed: int, smallest_side: float) -> Ints:
    """METIS's own bisection."""
    pymetis = _pymetis()
    options = pymetis.Options(seed=seed, ufactor=max(1, round(1000 * (1 - 2 * smallest_side))))
    result = pymetis.part_graph(2, **integer_graph, recursive=True, options=options)
    return np.asarray(result.vertex_part, np.int32)


def _pymetis() -> ModuleType:
    try:
        import pymetis
    except ImportError as error:
        raise ImportError(
            "partitioning='metis' needs pymetis, which has no wheel for Windows or Linux on Arm; "
            "install it from source, or use partitioning='growing'"
        ) from error
    return pymetis


def _positive_integers(weights: Floats) -> Ints:
    scale = _INTEGER_TOTAL / weights.sum(dtype=np.float64)
    return np.maximum(weights * scale, 1).astype(np.int64)


def _made_safe(graph: Graph) -> Graph:
    """A symmetric copy with positive weights and no loops: METIS crashes on anything else."""
    graph.check_arrays()
    edges = graph.to_scipy()
    edges.sum_duplicates()
    edges = edges.maximum(edges.T)
    edges = sparse.csr_array(edges - sparse.diags_array(edges.diagonal()))
    edges.data = np.clip(edges.data, SMALLEST_WEIGHT, np.finfo(np.float32).max)
    lightest = SMALLEST_WEIGHT * (graph.vertex_weights.max() or 1.0)
    return Graph(*kernel_csr(edges), np.maximum(graph.vertex_weights, lightest))
