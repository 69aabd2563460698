from itertools import combinations

import numpy as np
import pytest

from chameleon.cutting.count import clusters_at
from chameleon.cutting.height import likeliest_count
from chameleon.graph import from_scipy
from chameleon.merging import Criterion, Modularity, RelativeProduct, Shatovska, Thresholds
from chameleon.merging import clusters as clusters_module
from chameleon.metrics import ari

N = 24
PARTS = np.arange(N, dtype=np.int32) // 3


def random_ties(seed):
    """A path, so that every part has inner edges, and some more edges."""
    rng = np.random.default_rng(seed)
    edges = np.triu(rng.random((N, N)) < 0.12, 1) | np.eye(N, k=1, dtype=bool)
    graph = from_scipy(edges * rng.uniform(0.1, 1, (N, N)))
    return graph, graph.to_scipy().toarray().astype(float)


def edges_between(ties, a, b):
    block = ties[np.ix_(a, b)]
    return block[block > 0]


def halves(ties):
    """A stand-in for bisection that does not depend on the order of the vertices."""
    degrees = ties.sum(axis=1)
    return (degrees == degrees.max()).astype(np.int32)


@pytest.fixture
def fixed_bisections(monkeypatch):
    monkeypatch.setattr(
        clusters_module, "bisect", lambda graph, rng: halves(graph.to_scipy().toarray())
    )


def relative(ties, a, b):
    sides = [halves(ties[np.ix_(each, each)]) for each in (a, b)]
    in_a, in_b = (
        edges_between(ties, each[side == 0], each[side == 1])
        for each, side in zip((a, b), sides, strict=True)
    )
    cut, inside = edges_between(ties, a, b), len(a) * in_a.mean() + len(b) * in_b.mean()
    return 2 * cut.sum() / (in_a.sum() + in_b.sum()), cut.mean() * (len(a) + len(b)) / inside


def product(ties, a, b):
    interconnectivity, closeness = relative(ties, a, b)
    return interconnectivity * closeness**2


def shatovska(ties, a, b):
    cut, in_a, in_b = (edges_between(ties, *pair) for pair in ((a, b), (a, a), (b, b)))
    low, high = sorted([in_a.mean(), in_b.mean()])
    closeness = cut.mean() / np.r_[in_a, in_b].mean()
    return len(cut) / (min(len(in_a), len(in_b)) / 2) * closeness**2 * low / high


def excess(ties, a, b):
    return edges_between(ties, a, b).sum() * ties.sum() / (ties[a].sum() * ties[b].sum())


def adjacent_pairs(ties, labels):
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return [pair for pair in combinations(groups, 2) if edges_between(ties, *pair).size]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("merger", "similarity", "heights"),
    [
        (RelativeProduct(), product, np.cumsum),
        (Shatovska(), shatovska, np.cumsum),
        (Modularity(), excess, np.log1p),
    ],
)
def test_heights_match_a_search_of_all_pairs(fixed_bisections, seed, merger, similarity, heights):
    (graph, ties), labels, costs = random_ties(seed), PARTS.copy(), []
    while pairs := adjacent_pairs(ties, labels):
        a, b = max(pairs, key=lambda pair: similarity(ties, *pair))
        costs.append(1 / similarity(ties, a, b))
        labels[b] = labels[a[0]]
    np.testing.assert_allclose(merger.merge(graph, PARTS).linkage[:, 2], heights(costs), rtol=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_the_threshold_scheme_stops_where_the_plain_one_does(fixed_bisections, seed):
    (graph, ties), labels = random_ties(seed), PARTS.copy()
    while passing := [
        pair for pair in adjacent_pairs(ties, labels) if min(relative(ties, *pair)) >= 0.9
    ]:
        passing.sort(key=lambda pair: -edges_between(ties, *pair).sum())
        seen = set()
        for a, b in passing:
            if not {a[0], b[0]} <= seen:
                labels[labels == labels[b[0]]] = labels[a[0]]
            seen |= {a[0], b[0]}
    tree = Thresholds(0.9, 0.9).merge(graph, PARTS)
    assert ari(labels, clusters_at(tree, likeliest_count(tree))) == 1


def test_a_bisection_finds_the_waist():
    ties = np.kron(np.eye(4), np.ones((5, 5))) + 0.25 * np.eye(20, k=5) * (np.arange(20) % 5 == 0)
    clusters = clusters_module.Clusters(from_scipy(ties), np.arange(20, dtype=np.int32) // 10, 0)
    assert clusters.bisections(np.arange(2)).tolist() == [[0.125, 1], [0.125, 1]]


def test_parts_without_inner_edges_merge_first():
    tree = Shatovska().merge(random_ties(0)[0], np.r_[PARTS[:-1], 8].astype(np.int32))
    assert 8 in tree.linkage[0, :2]


@pytest.mark.parametrize("factor", [-1, np.nan, np.ones((2, 1))])
def test_a_faulty_criterion_is_refused(factor):
    class Faulty(Criterion):
        def similarity(self, pairs):
            return factor * pairs.cut_weight

    with pytest.raises(ValueError, match="for each of"):
        Faulty().merge(random_ties(0)[0], PARTS)
