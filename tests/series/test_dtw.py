import pickle

import numpy as np
import pytest
from dtaidistance import dtw
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from chameleon import Chameleon, cluster
from chameleon.graph.search import build_index


def plain_dtw(a, b, band):
    """The band is measured from the diagonals through the two corners."""
    costs = np.full((len(a) + 1, len(b) + 1), np.inf)
    costs[0, 0] = 0
    for i, j in np.ndindex(len(a), len(b)):
        if -band - max(len(a) - len(b), 0) <= j - i <= band + max(len(b) - len(a), 0):
            costs[i + 1, j + 1] = (a[i] - b[j]) ** 2 + min(
                costs[i, j], costs[i, j + 1], costs[i + 1, j]
            )
    return np.sqrt(costs[-1, -1])


def neighbor_distances(X, k, **params):
    index = build_index(X, "dtw", params)
    return index.neighbors(k).distances[index.vertex_of_row] * index.unit


@given(st.integers(0, 10_000), st.integers(0, 14), st.booleans())
def test_neighbours_equal_those_of_a_plain_dtw(seed, band, unequal):
    rng = np.random.default_rng(seed)
    X, lengths = (
        rng.normal(size=(12, 12)).cumsum(axis=1),
        rng.integers(1 if unequal else 12, 13, 12),
    )
    X[np.arange(12) >= lengths[:, None]] = np.nan
    series = [row[:length] for row, length in zip(X, lengths, strict=True)]
    expected = np.sort([[plain_dtw(a, b, band) for b in series] for a in series])[:, 1:3]
    np.testing.assert_allclose(neighbor_distances(X, 2, band=band), expected, rtol=1e-5)


@pytest.mark.parametrize("kind", ["walks", "noise", "steps"])
def test_pruning_loses_no_neighbour(kind):
    X = np.random.default_rng(0).normal(size=(300, 40))
    X = {"walks": X.cumsum(axis=1), "noise": X, "steps": X.cumsum(axis=1).round()}[kind]
    expected = np.sort(dtw.distance_matrix(X, window=5, use_c=True))[:, 1:11]
    np.testing.assert_allclose(neighbor_distances(X, 10), expected, rtol=1e-5)


def test_gaps_are_filled_and_normalising_removes_level_and_scale():
    X = [[1, np.nan, 3, 2, np.nan], [np.nan, 16, 32, 48, 32], [5, 5, 5, 5, 5], [7, 7, 7, 7, 7]]
    assert build_index(X, "dtw").n_vertices == 4
    vertices = build_index(X, "dtw", {"normalize": True}).vertex_of_row
    assert vertices[0] == vertices[1] != vertices[2] == vertices[3]


@pytest.mark.parametrize("n", [30, 400])
def test_shifted_shapes_cluster_by_shape(n):
    rng, truth = np.random.default_rng(0), np.arange(n) % 3
    steps = np.arange(60) - rng.uniform(26, 34, (n, 1))
    bump = np.exp(-(steps**2) / 8)
    shapes = np.stack([bump, -bump, bump * steps / 1.2])
    X = shapes[truth, np.arange(n)] + 0.03 * rng.normal(size=(n, 60))
    X[::2, -3:] = np.nan
    model = pickle.loads(pickle.dumps(Chameleon(3, metric="dtw").fit(X)))
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert np.array_equal(model.predict(X), model.labels_)
    assert adjusted_rand_score(truth, cluster(X, metric="dtw")) > 0.85


@pytest.mark.parametrize(
    ("row", "params", "message"),
    [
        ([np.nan, np.nan], {}, "Row 1 has no values"),
        ([1, np.inf], {}, "Row 1 contains"),
        ([1, 2], {"band": 1.5}, "band must be"),
        ([1, 2], {"window": 3}, "no parameter 'window'"),
    ],
)
def test_bad_input_is_named(row, params, message):
    with pytest.raises(ValueError, match=message):
        cluster([[0, 1], row], metric="dtw", metric_params=params)


@pytest.mark.parametrize(
    ("shape", "limit"),
    [((50_001, 4), "50,000"), ((2001, 10_000), "2,000"), ((2, 20_001), "20,000")],
)
def test_sizes_past_the_limits_are_refused(shape, limit):
    with pytest.raises(ValueError, match=limit):
        cluster(np.broadcast_to(1.0, shape), metric="dtw")
