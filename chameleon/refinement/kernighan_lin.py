"""Kernighan-Lin refinement (KL)."""

from dataclasses import dataclass

from chameleon.refinement.pairwise import PairwiseRefiner


@dataclass(frozen=True)
class KernighanLin(PairwiseRefiner):
    """Swaps two vertices at a time, so every part keeps its number of vertices.

    Parameters
    ----------
    boundary : bool
        Start each pass from the vertices on the cut only; others join as the cut reaches them.
    passes : int
        The most passes over a pair of parts. They stop sooner when one gains nothing.
    patience : int, optional
        A pass ends after this many moves without a new lowest cut. By default it grows with the two
        parts and their border. The number of vertices gives whole passes every time.
    """

    swaps = True
