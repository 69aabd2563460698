from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chameleon import coarsening, refinement
from chameleon.partitioning import bisect, spectral
from tests.bare_graphs import awkward_graphs, bare_graph, from_networkx, twin
from tests.reference import random_graph


@pytest.mark.parametrize("initial", ["growing", "spectral", "random"])
@settings(max_examples=100)
@given(
    graph=awkward_graphs(fewest=2, most=300),
    coarsener=st.sampled_from(list(coarsening.METHODS.values())),
    refiner=st.sampled_from(list(refinement.METHODS.values())),
    share=st.sampled_from([0.25, 0.5, 0.0]),
)
def test_both_sides_get_their_share(initial, graph, coarsener, refiner, share):
    sides = bisect(graph, np.random.default_rng(0), initial, coarsener, refiner, share)
    masses = graph.vertex_weights
    least = min(share * masses.sum(), (masses.sum() - masses.max()) / 2)
    assert set(sides) == {0, 1}
    assert np.bincount(sides, masses).min() >= least * (1 - 1e-9)


def test_a_lone_vertex_is_on_side_zero():
    assert bisect(bare_graph([[0]]), np.random.default_rng(0)).tolist() == [0]


def test_comes_close_to_brute_force():
    splits = [np.array((0, *rest)) for rest in product((0, 1), repeat=11) if 3 <= sum(rest) <= 9]
    graphs = [random_graph(seed, n=12, k=4)[0] for seed in range(8)]
    best = sum(min(map(graph.cut_weight, splits)) for graph in graphs)
    found = sum(graph.cut_weight(bisect(graph, np.random.default_rng(0))) for graph in graphs)
    assert best <= found <= 1.05 * best


@pytest.mark.parametrize("initial", ["growing", "spectral"])
def test_separates_components_for_free(initial):
    graph = from_networkx(nx.disjoint_union_all([nx.cycle_graph(n) for n in (70, 90, 5, 60)]))
    assert graph.cut_weight(bisect(graph, np.random.default_rng(0), initial)) == 0


@pytest.mark.parametrize("n", [60, 400])
def test_the_fiedler_vector_matches_networkx(n):
    graph = from_networkx(nx.grid_2d_graph(n // 5, 5))
    ours = spectral.fiedler_vector(graph, np.random.default_rng(0))
    theirs = nx.fiedler_vector(twin(graph), seed=0, method="tracemin_lu")
    assert abs(np.corrcoef(ours, theirs)[0, 1]) > 0.9999


def test_spectral_refuses_a_huge_graph_that_was_not_coarsened(monkeypatch):
    monkeypatch.setattr(spectral, "MOST_VERTICES", 20)
    with pytest.raises(ValueError, match="coarsening='heavy_edge'"):
        bisect(random_graph(0)[0], np.random.default_rng(0), "spectral", coarsening.METHODS["none"])


def test_geometric_cuts_with_a_plane():
    graph, _ = random_graph(0, columns=1)
    stages = coarsening.METHODS["none"], refinement.METHODS["none"]
    sides = bisect(graph, np.random.default_rng(0), "geometric", *stages)
    assert np.count_nonzero(np.diff(sides[np.argsort(graph.geometry.points[:, 0])])) == 1


def test_geometric_needs_positions():
    with pytest.raises(ValueError, match="needs the positions"):
        bisect(from_networkx(nx.path_graph(5)), np.random.default_rng(0), "geometric")


def test_a_refiner_that_empties_a_side_is_refused():
    class Emptying:
        def refine(self, graph, parts, heaviest):
            return 0 * parts

    with pytest.raises(ValueError, match="neither empty"):
        bisect(random_graph(0)[0], np.random.default_rng(0), refiner=Emptying())
