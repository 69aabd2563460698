import numpy as np
import pytest
from scipy.spatial import KDTree

from chameleon.datasets import FAMILIES, generate, sample_problem

every_family = pytest.mark.parametrize("family", FAMILIES)


@every_family
def test_rows_are_seeded_shuffled_and_labelled_from_zero(family):
    X, y = generate(family, 500, noise=0.1, seed=1)
    assert X.shape[0] == 500 and np.isfinite(X).all()
    assert (y == -1).sum() == 50
    assert np.array_equal(np.unique(y), np.arange(-1, y.max() + 1))
    assert (y[:250] == -1).any() and (y[250:] == -1).any()
    assert np.array_equal(X, generate(family, 500, noise=0.1, seed=1)[0])
    assert not np.array_equal(X, generate(family, 500, noise=0.1, seed=2)[0])


@every_family
def test_geometry_does_not_depend_on_the_row_count(family):
    (X, y), (dense_X, dense_y) = generate(family, 2000, seed=3), generate(family, 20_000, seed=3)
    assert y.max() == dense_y.max()
    for label in range(y.max() + 1):
        few, many = X[y == label], dense_X[dense_y == label]
        standard_error = np.linalg.norm(many.std(axis=0)) / np.sqrt(len(few))
        assert np.linalg.norm(few.mean(axis=0) - many.mean(axis=0)) < 4 * standard_error


@every_family
@pytest.mark.parametrize("n_samples", [1, 7])
def test_tiny_samples_have_the_size_asked_for(family, n_samples):
    X, y = generate(family, n_samples, noise=0.6)
    assert len(X) == len(y) == n_samples


@pytest.fixture(scope="module")
def problems():
    return [sample_problem(seed) for seed in range(150)]


def test_problems_vary_in_family_size_and_noise(problems):
    sizes = [len(X) for _, X, _ in problems]
    assert len({family for family, _, _ in problems}) > 28
    assert 100 <= min(sizes) < 200 and 8000 < max(sizes) <= 10_000
    assert 0.5 < np.mean([y.min() == 0 for _, _, y in problems]) < 0.8


def test_clusters_are_large_enough_and_agree_with_their_neighbours(problems):
    for family, X, y in problems:
        X, y = X[y >= 0], y[y >= 0]
        assert np.bincount(y).min() >= 12, family
        nearest = KDTree(X).query(X[:100], k=2)[1][:, 1]
        assert np.mean(y[nearest] == y[:100]) > 0.55, family


def test_a_problem_can_be_drawn_again_at_another_size():
    for seed in range(10):
        (family, X, y), (again, more_X, more_y) = sample_problem(seed), sample_problem(seed, 12_345)
        assert (again, more_X.shape, more_y.max()) == (family, (12_345, X.shape[1]), y.max())


@pytest.mark.parametrize("family", ["uneven_densities", "dense_in_sparse", "shapes"])
def test_heavy_background_stays_sparser_than_every_cluster(family):
    X, y = generate(family, 8000, noise=0.6)

    def spacing(points):
        return np.median(KDTree(points).query(points, k=6)[0][:, -1])

    assert 1.3 * max(spacing(X[y == label]) for label in range(y.max() + 1)) < spacing(X[y < 0])


@pytest.mark.parametrize(
    "bad", [{"family": "squiggles"}, {"n_samples": 0}, {"noise": 1.0}, {"noise": -0.1}]
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        generate(**{"family": "moons"} | bad)
