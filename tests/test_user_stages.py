"""What a user's own stage, or a stage's parameter, may get wrong."""

from dataclasses import fields, replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from chameleon import Chameleon
from chameleon.graph.structure import Graph, kernel_csr
from chameleon.merging import METHODS as MERGERS
from chameleon.merging.agenda import MOST_BORDERS
from chameleon.pipeline import PACKAGES
from chameleon.stages import Level, Tree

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


def chain(parts):
    n = parts.max() + 1
    steps = np.arange(n - 1)
    return np.c_[np.r_[0, n + steps[:-1]], 1 + steps, steps, 2 + steps]


def changed(array, place, value):
    array = np.array(array, float)
    array[place] = value
    return array


def far_parts(graph, fewest, coarsener, refiner, rng):
    return refiner.refine(graph, np.full(graph.n_vertices, 10**9), np.inf)


def short_geometry(index, vertex_weights, n_neighbors):
    graph = PACKAGES["graph"].UnionGraph().build(index, vertex_weights, n_neighbors)
    return replace(graph, geometry=graph.geometry._replace(radii=np.ones(2)))


@pytest.mark.parametrize(
    ("stage", "method", "result", "fault"),
    [
        ("graph", "build", lambda *_: Given(PATH[:5, :5]).graph, "Graph of 12"),
        ("graph", "build", short_geometry, "geometry of 12"),
        ("coarsening", "coarsen", lambda *_: None, "list of Level"),
        ("coarsening", "coarsen", lambda g, *_: [Level(np.arange(12) // 2, g)], "Graph of 6"),
        ("partitioning", "partition", far_parts, "integer from 0"),
        ("refinement", "refine", lambda g, parts, _: 0 * parts, "must keep"),
        ("refinement", "refine", lambda g, parts, _: parts[1:], "for each of"),
        ("merging", "merge", lambda g, parts: chain(parts), "a Tree"),
        ("merging", "merge", lambda g, parts: Tree(parts, chain(parts)[1:]), "of shape"),
        ("merging", "merge", lambda g, parts: Tree(parts, chain(parts)[::-1]), "after it is made"),
        ("merging", "merge", lambda g, p: Tree(p, changed(chain(p), (0, 0), 1e9)), "once"),
        ("merging", "merge", lambda g, p: Tree(p, changed(chain(p), (0, 2), np.nan)), "finite"),
        ("noise", "find_noise", lambda g, labels: labels, "True or False"),
    ],
)
def test_a_malformed_result_is_refused_under_its_stages_name(stage, method, result, fault):
    with pytest.raises(ValueError, match=f"^{stage} .*{fault}"):
        Chameleon(2, **{stage: SimpleNamespace(**{method: result})}).fit(POINTS)


def test_a_users_merger_and_noise_finder_are_run():
    merger = SimpleNamespace(merge=lambda graph, parts: Tree(parts, chain(parts)))
    finder = SimpleNamespace(find_noise=lambda graph, labels: np.arange(12) == 3)
    model = Chameleon(1, merging=merger, noise=finder).fit(POINTS)
    assert model.stages_["merging"] is merger and model.stages_["noise"] is finder
    assert np.array_equal(model.labels_ < 0, model.vertices_ == 3)


NUMBERS = [
    pytest.param(stage, field.name, id=f"{name}.{field.name}")
    for package in PACKAGES.values()
    for name, stage in package.METHODS.items()
    for field in fields(stage)
    if type(getattr(stage, field.name)) in (int, float) and field.name != "seed"
]


@pytest.mark.parametrize(("stage", "parameter"), NUMBERS)
def test_no_stage_takes_a_negative_or_missing_number(stage, parameter):
    for value in (-1, np.nan):
        with pytest.raises(ValueError, match=parameter):
            replace(stage, **{parameter: value})
