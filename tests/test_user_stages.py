"""What a user's own stage, or a stage's parameter, may get wrong."""

from dataclasses import fields, replace

import numpy as np
import pytest
from scipy import sparse

from chameleon import Chameleon
from chameleon.graph.structure import Graph, kernel_csr
from chameleon.merging import METHODS as MERGERS
from chameleon.merging.agenda import MOST_BORDERS
from chameleon.pipeline import STAGES

POINTS = np.random.default_rng(0).random((12, 2))
PATH = np.eye(12, k=1) + np.eye(12, k=-1)
ISLANDS = np.kron(np.eye(3), 1 - np.eye(4))


class Given:
    def __init__(self, ties):
        self.graph = Graph(*kernel_csr(sparse.csr_array(ties)), np.ones(ties.shape[0]))

    def build(self, index, vertex_weights, n_neighbors):
        return self.graph


@pytest.mark.parametrize(
    ("ties", "fault"),
    [
        (ISLANDS, "has 3 components"),
        (np.triu(PATH), "at both ends"),
        (PATH + np.eye(12), "no loops"),
        (-PATH, "not negative"),
        (np.eye(12, 20, k=8), "edges among 12 vertices"),
    ],
)
def test_a_malformed_graph_is_refused(ties, fault):
    assert Chameleon(2, graph=Given(PATH)).fit(POINTS).n_clusters_ == 2
    with pytest.raises(ValueError, match=fault):
        Chameleon(2, graph=Given(ties)).fit(POINTS)


@pytest.mark.parametrize("name", sorted(set(MERGERS) - {"ward"}))
@pytest.mark.parametrize("ties", [ISLANDS, np.zeros((12, 12))])
def test_every_merger_refuses_a_disconnected_graph(name, ties):
    with pytest.raises(ValueError, match="connected graph"):
        MERGERS[name].merge(Given(ties).graph, np.arange(12, dtype=np.int32))


def test_a_hub_of_too_many_parts_is_refused():
    n = MOST_BORDERS + 2
    spokes = sparse.coo_array((np.ones(n - 1), (np.zeros(n - 1, int), np.arange(1, n))), (n, n))
    with pytest.raises(ValueError, match="touches 50,001 others"):
        MERGERS["modularity"].merge(Given(spokes + spokes.T).graph, np.arange(n, dtype=np.int32))


def test_a_cut_must_give_the_count():
    class Whole:
        def cut(self, graph, tree, n_clusters):
            return np.zeros(graph.n_vertices, int)

    with pytest.raises(ValueError, match="made 1 clusters, not 4"):
        Chameleon(4, cutting=Whole()).fit(POINTS)


NUMBERS = [
    pytest.param(stage, field.name, id=f"{name}.{field.name}")
    for methods, _ in STAGES.values()
    for name, stage in methods.items()
    for field in fields(stage)
    if type(getattr(stage, field.name)) in (int, float) and field.name != "seed"
]


@pytest.mark.parametrize(("stage", "parameter"), NUMBERS)
def test_no_stage_takes_a_negative_or_missing_number(stage, parameter):
    for value in (-1, np.nan):
        with pytest.raises(ValueError, match=parameter):
            replace(stage, **{parameter: value})
