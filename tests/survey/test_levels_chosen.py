"""Data whose level the local cut alone gets wrong, or once did."""

import numpy as np
import pytest

from chameleon import cluster
from chameleon.metrics import ari


@pytest.mark.parametrize("n", [600, 6000])
def test_ages_in_whole_years_make_no_stripes(n):
    rng, is_old = np.random.default_rng(0), np.arange(n) % 2
    ages = rng.normal(np.where(is_old, 60, 25), np.where(is_old, 4, 3)).round()
    people = np.c_[ages, rng.normal(np.where(is_old, 8e4, 3e4), np.where(is_old, 8e3, 4e3))]
    assert ari(is_old, cluster(people / people.std(axis=0))) == 1


def test_repeated_measurements_are_no_clusters():
    rng, truth = np.random.default_rng(0), np.arange(3).repeat(400)
    measured = rng.normal(15 * np.eye(3)[truth]).repeat(4, axis=0)
    assert ari(truth.repeat(4), cluster(rng.normal(measured, 0.002))) == 1


def test_two_repeated_values_are_two_clusters():
    assert cluster([[0.0]] * 4 + [[1.0]] * 3).tolist() == [0] * 4 + [1] * 3


def test_blobs_whose_sizes_fall_with_their_rank_are_all_found():
    truth = np.arange(49).repeat(1000 // np.arange(1, 50))
    assert (
        ari(truth, cluster(np.random.default_rng(0).normal(20 * np.c_[truth // 7, truth % 7]))) == 1
    )


def test_one_cloud_splits_into_two_usable_halves():
    cloud = np.random.default_rng(0).standard_t(5, (2000, 30)) / np.arange(1, 31) ** 0.5
    assert np.bincount(cluster(cloud, 2)).min() > 100
