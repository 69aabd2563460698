"""What must hold whatever the networks say. Each test runs with the shipped ones and with two
that were never fitted: one joins everything, and one parts everything."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.datasets import make_moons

from chameleon import Chameleon, cluster
from chameleon.cutting import PolishedCut
from chameleon.fitted.network import Layers, Network
from chameleon.merging import FittedScore
from chameleon.metrics import ari
from chameleon.recipe import Recipe


def stubborn(name, log_odds):
    names = Recipe.shipped().networks[name].names
    limit, first = np.ones(len(names)), np.zeros((len(names) + 1, 1))
    return Network(names, Layers(-limit, limit, first, np.zeros((2, 1)), np.array([0, log_odds])))


def stages(log_odds):
    cut = PolishedCut(network=stubborn("mixture", 9), boundaries=stubborn("boundaries", log_odds))
    return {"merging": FittedScore(network=stubborn("merging", log_odds)), "cutting": cut}


JOINING, PARTING = stages(-9), stages(9)
any_networks = pytest.mark.parametrize(
    "options", [{}, JOINING, PARTING], ids=["own", "join", "part"]
)
seeds, widths, log_gaps = st.integers(0, 10**6), st.integers(1, 60), st.floats(2.3, 9)


def far_centres(rng, count, width, gap):
    centres = rng.normal(size=(count, width))
    return centres * gap * width**0.5 / pdist(centres).min()


def far_groups(seed, width, log_gap, largest=300):
    rng = np.random.default_rng(seed)
    sizes = np.geomspace(3, largest, 50).astype(int)[rng.integers(50, size=rng.integers(2, 20))]
    truth = np.arange(len(sizes)).repeat(sizes)
    centres = far_centres(rng, len(sizes), width, 10**log_gap)
    return centres[truth] + rng.uniform(-1, 1, (len(truth), width)), truth


@any_networks
@given(seeds, widths, log_gaps)
@example(seed=179, width=1, log_gap=3.0)  # islands within islands, among chance jumps
@example(seed=20, width=1, log_gap=3.0)
def test_no_cluster_spans_a_gap(options, seed, width, log_gap):
    points, truth = far_groups(seed, width, log_gap)
    labels = cluster(points, **options)
    assert len(set(zip(labels, truth, strict=True))) == len(set(labels))


@any_networks
@given(seeds, st.integers(2, 60), log_gaps)
def test_groups_beyond_gaps_fill_the_count(options, seed, width, log_gap):
    points, truth = far_groups(seed, width, log_gap, largest=25)
    assert ari(truth, cluster(points, truth.max() + 1, **options)) == 1


@any_networks
@given(seeds, widths, st.floats(1.5, 5), st.integers(5, 200))
def test_a_wider_gap_is_never_closed_before_a_narrower(options, seed, width, log_ratio, each):
    rng = np.random.default_rng(seed)
    inner = far_centres(rng, 3, width, 100)
    outer = far_centres(rng, 4, width, pdist(inner).max() * 10**log_ratio)
    truth = np.arange(12).repeat(each)
    points = outer[truth // 3] + inner[truth % 3] + rng.uniform(-1, 1, (len(truth), width))
    assert ari(truth // 3, cluster(points, 4, **options)) == 1


@given(seeds, widths)
def test_a_speck_that_touches_is_no_cluster_unasked(seed, width):
    points = np.random.default_rng(seed).normal(size=(300, width + 1))
    assert np.bincount(cluster(points, **PARTING)).min() >= 3


@given(seeds, st.integers(2, 60), st.floats(3, 12))
def test_one_far_row_leaves_the_others_alone(seed, width, log_distance):
    rng, truth = np.random.default_rng(seed), np.arange(900) % 3
    points = rng.normal(size=(900, width)) + 8 * np.eye(3, width)[truth]
    labels = cluster(np.r_[points, 10**log_distance * rng.normal(size=(1, width))])
    assert labels.max() == 2 and ari(cluster(points), labels[:-1]) > 0.99


@pytest.mark.parametrize(
    ("points", "metric", "expected"),
    [
        ([[1, 2], [1, 4], [1, 0], [100, 2], [100, 4], [100, 0]], "euclidean", [0, 0, 0, 1, 1, 1]),
        (
            np.radians([
                [48.85, 2.35], [48.86, 2.34], [48.87, 2.36], [52.52, 13.40],
                [52.50, 13.42], [52.51, 13.38], [41.90, 12.50], [41.89, 12.48],
            ]),
            "haversine",
            [0, 0, 0, 1, 1, 1, 2, 2],
        ),
    ],
)  # fmt: skip
def test_a_few_rows_in_far_groups(points, metric, expected):
    assert ari(expected, cluster(points, metric=metric)) == 1


def test_five_far_rows_are_the_second_cluster():
    points = np.random.default_rng(0).normal(size=(200_005, 2))
    points[:5] += 100
    assert np.bincount(cluster(points, 2)).tolist() == [200_000, 5]


def test_many_equal_rows_far_from_the_rest_are_a_cluster():
    points = np.r_[np.random.default_rng(0).normal(size=(500, 3)), np.full((40, 3), 99)]
    assert np.bincount(cluster(points)).tolist() == [500, 40]


def test_one_odd_value_among_equal_ones_is_noise():
    assert cluster(np.c_[[0] * 30 + [35]], noise=True).tolist() == [0] * 30 + [-1]


@pytest.mark.parametrize(("count", "fewest"), [(2, 4), (None, 1)])
def test_groups_that_far_outnumber_the_count_or_include_lone_rows_are_near_copies(count, fewest):
    rng, truth = np.random.default_rng(0), np.arange(600) % 2
    sites = rng.normal(size=(600, 2)) + np.outer(truth, [8, 0])
    rows = np.arange(600).repeat(rng.integers(fewest, 5, size=600))
    points = sites[rows] + 1e-5 * rng.normal(size=(len(rows), 2))
    assert ari(truth[rows], Chameleon(count).fit_predict(points)) > 0.95


@pytest.mark.parametrize(
    ("copied", "times"), [(50, 1), (100, 1), (300, 1), (600, 1), (100, 2), (300, 3)]
)
def test_rounded_copies_of_rows_make_no_gaps(copied, times):
    points, truth = make_moons(600, noise=0.05, random_state=0)
    copies = [points[:copied].round(7 - each) for each in range(times)]
    assert ari(truth, cluster(np.vstack([points, *copies]))[:600]) > 0.95


@pytest.mark.parametrize("noise", [False, True])
def test_many_islands_stay_clusters_beside_a_few_outliers(noise):
    truth = np.arange(120).repeat(5)
    points = np.c_[truth // 11, truth % 11] + 0.001 * np.random.default_rng(0).normal(size=(600, 2))
    assert ari(truth, cluster(np.r_[points, [[-3, 2], [18, 1], [2, 19]]], noise=noise)[:600]) == 1
