import sys
from dataclasses import replace
from importlib.util import find_spec

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from chameleon import coarsening, refinement
from chameleon.partitioning import METHODS, Metis, RecursiveBisection, bisect
from chameleon.partitioning.flood_fill import connected_pieces
from chameleon.partitioning.metis import metis_input, metis_sides
from tests.bare_graphs import awkward_graphs, bare_graph, twin
from tests.reference import random_graph, random_parts

needs_metis = pytest.mark.skipif(not find_spec("pymetis"), reason="pymetis is not installed")
RECURSIVE = ["growing", "geometric", "spectral", "random", pytest.param("metis", marks=needs_metis)]


def partition(method, graph, fewest=1, coarsener="heavy_edge", refiner="boundary_fm"):
    stages = coarsening.METHODS[coarsener], refinement.METHODS[refiner]
    return method.partition(graph, fewest, *stages, np.random.default_rng(0))


@pytest.mark.parametrize("name", RECURSIVE)
@pytest.mark.parametrize("coarsener", coarsening.METHODS)
def test_parts_are_small_and_repeatable(name, coarsener):
    graph, _ = random_graph(0, n=500, weighted=True)
    parts = partition(METHODS[name], graph, coarsener=coarsener)
    loads = np.bincount(parts, graph.vertex_weights)
    assert ((loads <= 0.025 * loads.sum()) | (np.bincount(parts) == 1)).all()
    assert loads.min() > 0
    assert np.array_equal(parts, partition(METHODS[name], graph, coarsener=coarsener))


@pytest.mark.parametrize("name", RECURSIVE)
@pytest.mark.parametrize("fewest", [1, 7, 30, 99])
def test_makes_the_fewest_parts_asked_for(name, fewest):
    parts = partition(replace(METHODS[name], max_part=1), random_graph(0, n=30)[0], fewest)
    assert set(parts) == set(range(min(fewest, 30)))


@pytest.mark.parametrize("coarsener", coarsening.METHODS)
@pytest.mark.parametrize("refiner", refinement.METHODS)
def test_coarsest_takes_every_coarsener_and_refiner(coarsener, refiner):
    parts = partition(METHODS["coarsest"], random_graph(0, n=400)[0], 50, coarsener, refiner)
    assert len(set(parts)) == parts.max() + 1 >= 50


def test_flood_fill_matches_networkx_and_ignores_bridges():
    graph, _ = random_graph(0, k=2)
    parts, peer = random_parts(0, 120, 2), twin(graph)
    bridges = list(zip(*graph.geometry.bridges[:2], strict=True))
    assert any(parts[a] == parts[b] for a, b in bridges)
    peer.remove_edges_from(bridges + [(a, b) for a, b in peer.edges if parts[a] != parts[b]])
    pieces = connected_pieces(graph, parts)
    found = {frozenset(np.flatnonzero(pieces == piece)) for piece in range(pieces.max() + 1)}
    assert found == set(map(frozenset, nx.connected_components(peer)))


@pytest.mark.parametrize("name", RECURSIVE)
def test_flood_fill_splits_the_final_parts(name):
    graph, _ = random_graph(0, k=2)
    method = replace(METHODS[name], max_part=0.5)
    expected = connected_pieces(graph, partition(method, graph))
    assert np.array_equal(partition(replace(method, flood_fill=True), graph), expected)


@pytest.mark.parametrize("setting", [{"initial": "x"}, {"max_part": 0}, {"smallest_side": 0.6}])
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        RecursiveBisection(**setting)


@needs_metis
@pytest.mark.parametrize("smallest_side", [0.25, 0.485])
def test_cuts_are_as_low_as_those_of_metis(smallest_side):
    ours = theirs = 0
    for seed in range(12):
        graph, _ = random_graph(seed, n=1500, k=10, columns=3)
        rng = np.random.default_rng(seed)
        ours += graph.cut_weight(bisect(graph, rng, smallest_side=smallest_side))
        theirs += graph.cut_weight(metis_sides(metis_input(graph), seed, smallest_side))
    assert ours < 1.05 * theirs


@needs_metis
@given(awkward_graphs())
def test_metis_takes_awkward_graphs(graph):
    parts = partition(Metis(), graph, 9)
    assert len(set(parts)) == parts.max() + 1 >= min(9, graph.n_vertices)


@needs_metis
def test_metis_survives_zero_weights_loops_and_one_way_edges():
    graph, _ = random_graph(0)
    for damaged in (
        replace(graph, weights=0 * graph.weights),
        replace(graph, weights=graph.weights * (graph.indices % 2).astype(np.float32)),
        replace(graph, vertex_weights=np.zeros(120)),
        replace(graph, indices=graph.indices // 2),
        bare_graph(np.triu(graph.to_scipy().toarray()) + np.eye(120)),
    ):
        assert partition(Metis(), damaged).max() >= 39


def test_metis_refuses_bad_indices_and_weights():
    graph, _ = random_graph(0)
    for damage in (
        {"indices": graph.indices + 1},
        {"indices": graph.indices - 1},
        {"indptr": graph.indptr[::-1]},
        {"indptr": graph.indptr[:-1]},
        {"weights": graph.weights * np.nan},
        {"vertex_weights": -graph.vertex_weights},
    ):
        with pytest.raises(ValueError, match="the graph's"):
            partition(Metis(), replace(graph, **damage))


def test_a_missing_pymetis_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymetis", None)
    with pytest.raises(ImportError, match="partitioning='growing'"):
        partition(Metis(), random_graph(0)[0])
