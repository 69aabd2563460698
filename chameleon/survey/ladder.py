"""A given graph's clusterings at falling resolutions, and the evidence for each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import entr, rel_entr

from chameleon.graph.groups import contract
from chameleon.graph.modularity import joined_by_modularity
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats, Ints
from chameleon.survey.evidence import agreements

STEP, _LOWEST = 0.75, 0.08  # the factor between resolutions, and the last one
_CHANCE = 0.85  # the best clusterings of random graphs explain up to about 0.8 of their cost
_SAME, _NEARBY = 0.95, 2  # an ARI, and a number of rungs
_REACH = 3.0  # rungs, over which persistence is measured
_FEWEST = 1.5  # effective clusters


class Base(NamedTuple):
    """What the ladder moves: the vertices of a small graph, or the parts of a large one."""

    graph: Graph
    volumes: Floats
    nodes: Floats  # how many each stands for, scraps aside
    n_edges: float  # of equal weight, that would tell as much
    order: Ints


class Rung(NamedTuple):
    resolution: float
    labels: Ints
    explained: float  # nats by which its share of inner edges beats chance
    cost: float  # nats that it takes to name each node's cluster
    effective_count: float

    @property
    def saving(self) -> float:
        return self.explained - _CHANCE * self.cost


def rungs(base: Base, labels: Ints, resolution: float) -> Iterator[Rung]:
    """Each starts from the one before, which is faster than starting anew, and no worse."""
    while resolution > _LOWEST:
        labels = joined_by_modularity(base.graph, base.volumes, labels, resolution, base.order)
        yield rung_of(base, labels, resolution)
        if not labels.any():
            return
        resolution *= STEP


def rung_of(base: Base, labels: Ints, resolution: float) -> Rung:
    whole, shares = base.volumes.sum(), np.bincount(labels, base.nodes) / base.nodes.sum()
    crossing = min(contract(base.graph, labels).weights.sum(dtype=np.float64) / whole, 1)
    chance = np.clip(((np.bincount(labels, base.volumes) / whole) ** 2).sum(), 1e-12, 1 - 1e-12)
    surprise = rel_entr([1 - crossing, crossing], [chance, 1 - chance]).sum() * (
        1 - crossing > chance
    )
    cost = base.nodes.sum() * entr(shares).sum()
    return Rung(resolution, labels, base.n_edges * surprise, cost, 1 / (shares @ shares))


def is_steady(base: Base, ladder: list[Rung], rung: Rung) -> bool:
    """Whether two more rungs around it are the same."""
    position = [each.resolution for each in ladder].index(rung.resolution)
    first = max(position - _NEARBY, 0)
    nearby = _agreement(base, ladder[first : position + _NEARBY + 1])[position - first]
    return bool(np.count_nonzero(nearby >= _SAME) > _NEARBY)


def clear_choice(base: Base, ladder: list[Rung]) -> Rung | None:
    """The rung that describes the graph most briefly, if it is steady."""
    best = max(ladder, key=lambda rung: rung.saving)
    return best if best.saving > 0 and best.cost and is_steady(base, ladder, best) else None


def ranked(base: Base, ladder: list[Rung]) -> list[Rung]:
    """The rungs that chance does not explain: first those that persist, and repay their cost."""
    apart = np.arange(len(ladder))[:, None] - np.arange(len(ladder))
    weights = np.exp(-((apart / _REACH) ** 2) / 2) * (apart != 0) + 1e-9
    persistence = np.average(_agreement(base, ladder), axis=1, weights=weights)
    worths = {
        number: persistence[number] * rung.explained / rung.cost
        for number, rung in enumerate(ladder)
        if rung.saving > 0 and rung.effective_count > _FEWEST
    }
    return [ladder[number] for number in sorted(worths, key=worths.__getitem__, reverse=True)]


def _agreement(base: Base, ladder: list[Rung]) -> Floats:
    return agreements(
        np.array([rung.labels for rung in ladder], np.int32), base.nodes / base.nodes.sum()
    )
