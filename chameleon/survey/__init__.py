"""Judges whole clusterings: many are proposed, each is rated, and the best ones vote."""

from dataclasses import dataclass

import numpy as np

from chameleon.graph.structure import Graph
from chameleon.recipe import Constants
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.blas import single_threaded_blas
from chameleon.survey.borders import redrawn
from chameleon.survey.consensus import consensus
from chameleon.survey.proposals import Proposals
from chameleon.survey.sketch import Sketch

_LEAST_VOTE = 0.02  # beside the best proposal's


@dataclass(frozen=True, eq=False)
class Survey:
    graph: Graph
    sketch: Sketch
    proposals: Proposals
    ratings: Floats  # 1 less the ARI that each proposal is expected to lose to the best one
    constants: Constants
    passes: int

    @property
    def scales(self) -> Floats:
        """The log of each proposal's effective count."""
        shares = self.sketch.shares
        return -np.log([(np.bincount(each, shares) ** 2).sum() for each in self.proposals.labels])

    def votes(self, ratings: Floats) -> Floats:
        votes = np.exp((ratings - ratings.max()) / self.constants.temperature)
        votes[votes < _LEAST_VOTE] = 0
        return votes / votes.sum()

    @single_threaded_blas()
    def agreed(self, ratings: Floats, count: int | None = None) -> Ints | None:
        """Each group's cluster by the votes under these ratings. None if `count` cannot be had."""
        labels, is_split = self.proposals.labels, self.proposals.counts > 1
        if not is_split.any() or (not count and self.votes(ratings)[~is_split].sum() > 0.5):
            return None if count else np.zeros(labels.shape[1], np.int32)
        votes, least = self.votes(np.where(is_split, ratings, -np.inf)), self.constants.least_share
        return consensus(labels[votes > 0], votes[votes > 0], self.sketch.shares, count, least)

    @single_threaded_blas()
    def redrawn(self, labels: Ints) -> Ints:
        """The vertices' labels, once those on borders have moved."""
        weight = self.constants.place_weight
        return redrawn(self.graph, self.sketch.positions, labels, weight, self.passes)
