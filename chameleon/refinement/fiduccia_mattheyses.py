"""Fiduccia-Mattheyses refinement (FM)."""

from dataclasses import dataclass

from chameleon.refinement.pairwise import PairwiseRefiner


@dataclass(frozen=True)
class FiducciaMattheyses(PairwiseRefiner):
    """Moves one vertex at a time, so parts grow and shrink within the weight limit."""

    swaps = False
