"""The noise of a given graph."""

from dataclasses import dataclass

from chameleon.graph.components import components, scraps
from chameleon.graph.structure import Graph
from chameleon.recipe import FollowsRecipe
from chameleon.runtime.arrays import Ints, Mask


@dataclass(frozen=True)
class Scraps(FollowsRecipe):
    """Marks lone nodes, and components of under five nodes unless most linked nodes lie in such."""

    def find_noise(self, graph: Graph, labels: Ints) -> Mask:
        return scraps(components(graph), self.followed.constants.fewest_rows)
