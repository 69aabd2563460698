"""Kernighan-Lin refinement (KL)."""

from dataclasses import dataclass

from chameleon.refinement.pairwise import PairwiseRefiner


@dataclass(frozen=True)
class KernighanLin(PairwiseRefiner):
    """Swaps two vertices at a time, so every part keeps its number of vertices."""

    swaps = True
