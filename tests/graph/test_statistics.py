import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import is_monotonic, is_valid_linkage
from scipy.spatial.distance import mahalanobis

from chameleon.graph import statistics as columns
from chameleon.graph.statistics import part_statistics
from chameleon.merging.agenda import join, new_agenda
from chameleon.merging.features import describe, new_describer, profile
from chameleon.merging.fitted import FittedScore
from chameleon.merging.ward import Ward
from chameleon.runtime.tournament import least, set_key
from tests.reference import random_graph, random_parts, ward_heights

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(2, 40), st.integers(1, 4))
def test_statistics_match_direct_sums(seed, count, width):
    graph, _ = random_graph(seed, columns=width, weighted=True)
    parts, ties = random_parts(seed, 120, count), graph.to_scipy().toarray().astype(float)
    found, member = part_statistics(graph, parts), np.eye(count)[parts]
    between, (a, b) = member.T @ ties @ member, found.ends.T
    assert len(a) == np.count_nonzero(np.triu(between, 1))
    np.testing.assert_allclose(found.borders[:, columns.WEIGHT], between[a, b])
    assert np.array_equal(found.borders[:, columns.EDGES], (member.T @ (ties > 0) @ member)[a, b])
    np.testing.assert_allclose(found.clusters[:, columns.VOLUME], between.sum(axis=1))
    for part in range(count):
        points, masses = graph.geometry.points[parts == part], graph.vertex_weights[parts == part]
        offsets = points - np.average(points, axis=0, weights=masses)
        scatter = np.tril((offsets.T * masses) @ offsets)
        np.testing.assert_allclose(found.scatters[part], scatter, atol=1e-9)


@given(seeds)
def test_merged_statistics_equal_those_measured_afresh(seed):
    graph, _ = random_graph(seed, weighted=True)
    parts, rng = random_parts(seed, 120, 30), np.random.default_rng(seed)
    merged = part_statistics(graph, parts)
    agenda = new_agenda(merged)
    for border in range(len(merged.ends)):
        set_key(agenda.tournament, border, rng.random())
    for _ in range(22):
        border = least(agenda.tournament)[0]
        assert agenda.costs[border] == agenda.costs.min()
        parts[parts == merged.ends[border, 1]] = merged.ends[border, 0]
        join(agenda, merged, border)

    alive, parts = np.unique(parts, return_inverse=True)
    fresh, sums = part_statistics(graph, parts.astype(np.int32)), slice(columns.SEAMS)
    np.testing.assert_allclose(merged.clusters[alive, sums], fresh.clusters[:, sums], atol=1e-6)
    np.testing.assert_allclose(merged.centres[alive], fresh.centres, atol=1e-9)
    np.testing.assert_allclose(merged.scatters[alive], fresh.scatters, atol=1e-7)
    live = np.flatnonzero(np.isfinite(agenda.costs))
    rows = {tuple(sorted(merged.ends[border])): merged.borders[border] for border in live}
    assert len(live) == len(fresh.ends)
    for ends, row in zip(fresh.ends, fresh.borders, strict=True):
        found = rows[tuple(alive[ends])]
        np.testing.assert_allclose(*(np.delete(r, columns.SADDLE) for r in (found, row)), atol=1e-9)


def test_shape_features_match_linear_algebra():
    graph, _ = random_graph(1, n=300, columns=3)
    statistics = part_statistics(graph, (np.arange(300) >= 100).astype(np.int32))
    describer = new_describer(statistics, graph.geometry)
    profile(describer, statistics, 0)
    profile(describer, statistics, 1)
    describe(describer, statistics, 0)
    a, b = (np.tril(m) + np.tril(m, -1).T for m in describer.covariances[:2])
    separation = mahalanobis(*statistics.centres, np.linalg.inv((a + b) / 2))
    size_ratio = np.log(np.linalg.det(a) / np.linalg.det(b)) / 6
    np.testing.assert_allclose(
        describer.features[["separation", "spread_ratio"]].item(),
        [np.log1p(separation**2), size_ratio],
        rtol=1e-4,
    )


@given(seeds, st.integers(2, 14))
def test_ward_matches_exhaustive_search(seed, count):
    graph, _ = random_graph(seed, n=40, k=2, weighted=True)
    parts = random_parts(seed, 40, count)
    np.testing.assert_allclose(Ward().merge(graph, parts).linkage[:, 2], ward_heights(graph, parts))


@given(seeds, st.integers(2, 120))
def test_fitted_score_gives_a_valid_linkage(seed, count):
    graph, _ = random_graph(seed, weighted=True)
    linkage = FittedScore().merge(graph, random_parts(seed, 120, count)).linkage
    assert is_valid_linkage(linkage) and is_monotonic(linkage)
    assert np.isfinite(linkage).all() and linkage[-1, 3] == count
