"""What particular metrics make of their input, and what is refused."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, minkowski
from sklearn.neighbors import kneighbors_graph

from chameleon.graph.search import build_index

POINTS = np.random.default_rng(0).normal(size=(40, 2))
DISTANCES = cdist(POINTS, POINTS)


def changed(table, value):
    table = table.copy()
    table[7, 1] = value
    return table


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("value", "table", "metric"),
    [
        *((value, POINTS, "l2") for value in (np.nan, np.inf, -np.inf, 1e200)),
        *((value, DISTANCES, "precomputed") for value in (np.nan, -np.inf)),
    ],
)
def test_bad_values_are_refused_by_row(value, form, table, metric):
    with pytest.raises(ValueError, match="Row 7 "):
        build_index(form(changed(table, value)), metric)
    with pytest.raises(ValueError, match="Row 7 "):
        build_index(form(table), metric).query(form(changed(table, value)), 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((POINTS, "euclid"), "Unknown metric 'euclid'"),
        ((POINTS, "euclidean", {"p": 3}), "no parameter 'p'"),
        ((POINTS, "minkowski", {"p": 0.5}), "p from 1"),
        ((POINTS[:0],), "at least one row"),
        ((POINTS[0],), "Expected a table"),
        ((POINTS * 50, "haversine"), "degrees"),
        ((DISTANCES, "haversine"), "2 columns"),
        ((np.r_[POINTS, [[0, 0]]], "cosine"), "Row 40 is all zeros"),
        ((sparse.eye_array(50, 40), "cosine"), "Row 40 is all zeros"),
        ((POINTS, "precomputed"), "square"),
        ((changed(DISTANCES, -1), "precomputed"), "Row 7 holds a negative"),
        ((sparse.csr_array(changed(DISTANCES, -1)), "precomputed"), "Row 7 holds a negative"),
        ((changed(DISTANCES, 9), "precomputed"), r"symmetric, but \[1, 7\]"),
        ((changed(DISTANCES, np.inf), "precomputed"), r"symmetric, but \[1, 7\]"),
        ((np.exp(-DISTANCES), "precomputed"), "from itself"),
        ((POINTS, lambda a, b: np.nan), "finite distances"),
        ((np.zeros((20_001, 1)), minkowski), "20,000 rows, and got 20,001"),
        ((np.broadcast_to(0.0, (50_001, 50_001)), "precomputed"), "50,000 rows"),
        ((sparse.csr_array((2_000_001, 100)),), "2,000,000 rows"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        build_index(*arguments)


def test_queries_need_the_training_columns():
    with pytest.raises(ValueError, match="Expected 2 columns, got 40"):
        build_index(POINTS).query(DISTANCES, 1)


@pytest.mark.parametrize("n_columns", [2, 40])
def test_a_very_far_query_still_finds_vertices(n_columns):
    found = build_index(DISTANCES[:, :n_columns] * 1e-140).query(np.full((1, n_columns), 1e149), 3)
    assert (found.indices >= 0).all()
    assert np.isfinite(found.distances).all()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_cosine_joins_rows_of_one_direction(form):
    rows = np.pad(POINTS, ((0, 0), (0, 50)))
    index = build_index(form(np.r_[rows, rows * 0.1, rows * 1e-200, -rows]), "cosine")
    assert index.n_vertices == 80


def test_haversine_joins_names_for_one_place():
    places = [[0.3, np.pi], [0.3, -np.pi], [np.pi / 2, 0], [np.pi / 2, 1]]
    assert build_index(places, "haversine").n_vertices == 2


def test_a_callable_receives_the_parameters():
    called, named = (build_index(POINTS, metric, {"p": 3}) for metric in (minkowski, "minkowski"))
    first, second = (i.neighbors(3).distances[i.vertex_of_row] * i.unit for i in (called, named))
    np.testing.assert_allclose(first, second, rtol=1e-6)


def test_rows_that_a_callable_cannot_tell_apart_stay_distinct():
    index = build_index(POINTS, lambda a, b: abs(round(a[0]) - round(b[0])))
    assert (index.neighbors(5).distances > 0).all()
    np.testing.assert_array_equal(index.query(POINTS, 1).indices[:, 0], index.vertex_of_row)


def test_a_neighbour_graph_gives_its_entries_and_pads_the_rest():
    graph = kneighbors_graph(POINTS, 3, mode="distance")
    index = build_index(graph, "precomputed")
    found = index.neighbors(20)
    np.testing.assert_array_equal(found.indices[:, :3], DISTANCES.argsort(axis=1)[:, 1:4])
    assert (found.indices[:, -1] == -1).all()
    assert (found.distances[:, -1] == np.inf).all()
    assert index.coordinates(8) is None
    for rows in (np.arange(40), np.array([9, 4])):
        own = index.query(graph[rows], 2)
        np.testing.assert_array_equal(own.indices[:, 0], rows)
        assert not own.distances[:, 0].any()


def test_bridges_use_known_distances_before_made_up_ones():
    graph = sparse.coo_array(([1.0, 2.0, 0.0], ([0, 1, 3], [1, 2, 4])), shape=(5, 5))
    index = build_index(graph, "precomputed")
    assert index.vertex_of_row.tolist() == [0, 1, 2, 3, 3]
    assert sorted(index.bridges(np.arange(4)).lengths * index.unit) == pytest.approx([1, 2, 200])
    assert index.query(sparse.csr_array((1, 5)), 1).indices.tolist() == [[-1]]


@pytest.mark.parametrize("forms", [(np.asarray, sparse.csr_array), (sparse.csr_array, np.asarray)])
def test_precomputed_queries_may_come_in_the_other_form(forms):
    new = cdist(POINTS + 0.1, POINTS)
    index = build_index(forms[0](DISTANCES), "precomputed")
    found = index.query(forms[1](new), 2)
    np.testing.assert_array_equal(found.indices, index.vertex_of_row[new.argsort(axis=1)[:, :2]])
