import networkx as nx
import numpy as np
import pytest
from sklearn.datasets import load_digits, make_moons

from chameleon import Chameleon, cluster
from chameleon.metrics import ari

X, Y = (each[:900] for each in load_digits(return_X_y=True))
SIZES = [300, 200, 100, 30, 8]
TRUTH = np.arange(5).repeat(SIZES)
BLOBS = np.random.default_rng(0).normal(np.c_[[0, 100, 200, 230, -40], np.zeros(5)][TRUTH])


def few_known(truth, classes, each=3):
    known = np.full(len(truth), -1)
    for label in classes:
        known[np.flatnonzero(truth == label)[:each]] = label
    return known


@pytest.mark.parametrize(
    ("size", "expected"),
    [(8, SIZES), (9, [308, 200, 100, 30]), (0.1, [308, 200, 130]), (638, [638])],
)
def test_small_clusters_join_the_nearest(size, expected):
    assert np.bincount(cluster(BLOBS, min_cluster_size=size)).tolist() == expected


@pytest.mark.parametrize(("count", "size"), [(5, 50), (6, 106), (2, 0.5), (12, 20)])
@pytest.mark.parametrize("noise", [False, True])
def test_a_count_and_a_size_both_hold(count, size, noise):
    labels = cluster(BLOBS, count, min_cluster_size=size, noise=noise)
    sizes = np.bincount(labels[labels >= 0])
    assert len(sizes) == count and sizes.min() >= (size if size >= 1 else size * len(BLOBS))


def test_the_size_holds_for_later_cuts_and_saved_models(tmp_path):
    Chameleon(min_cluster_size=60).fit(X).save(tmp_path / "model")
    model = Chameleon.load(tmp_path / "model")
    assert np.bincount(model.cut(12)).min() >= 60
    with pytest.raises(ValueError, match="no room for 16 clusters"):
        model.cut(16)


@pytest.mark.parametrize("size", [0, -1, 1.5, True, "ten", 639])
def test_an_impossible_size_is_refused(size):
    with pytest.raises(ValueError, match="min_cluster_size"):
        cluster(BLOBS, min_cluster_size=size)


def test_known_rows_beat_the_count_and_the_nearest_known_row():
    known = few_known(Y, range(10))
    others = np.where(known < 0, Y, -1)
    nearest = Y[known >= 0][((X[:, None] - X[known >= 0]) ** 2).sum(axis=2).argmin(axis=1)]
    labels = cluster(X, known=known)
    assert ari(known, labels) == 1
    assert ari(others, labels) > max(ari(others, nearest), ari(others, cluster(X, 10)))


def test_classes_join_clusters_and_unlabelled_ones_still_appear():
    names = np.full(len(TRUTH), None)
    names[[0, 300]], names[500] = "a", "b"
    assert ari(np.maximum(TRUTH, 1), cluster(BLOBS, known=names)) == 1
    assert np.bincount(cluster(BLOBS, 3, known=names)).tolist() == [508, 100, 30]


def test_classes_part_one_cloud():
    line = np.random.default_rng(0).random((600, 2)) * [6, 1]
    known = np.full(600, -1)
    known[[line[:, 0].argmin(), line[:, 0].argmax()]] = 0, 1
    assert ari(line[:, 0] > 3, cluster(line, known=known)) > 0.4


def test_shapes_and_graphs_keep_their_clusters():
    moons, sides = make_moons(2000, noise=0.06, random_state=0)
    assert ari(sides, cluster(moons, known=few_known(sides, [0, 1], 1))) == 1
    cliques = np.arange(60) // 10
    assert ari(cliques, cluster(nx.ring_of_cliques(6, 10), known=few_known(cliques, range(4)))) == 1


@pytest.mark.parametrize(
    ("rows", "options", "reason"),
    [
        (BLOBS, {"known": [0, 1]}, "638 rows"),
        (BLOBS, {"known": TRUTH, "n_clusters": 4}, "5 classes"),
        (BLOBS, {"known": TRUTH, "min_cluster_size": 20}, "too few rows"),
        (BLOBS[[0, 1, 2, 0]], {"known": [0, -1, -1, 1]}, "rows 0 and 3 are equal"),
    ],
)
def test_impossible_classes_are_refused(rows, options, reason):
    with pytest.raises(ValueError, match=reason):
        cluster(rows, **options)


def test_a_count_above_the_classes_keeps_each_class_together():
    known = few_known(TRUTH, range(5))
    labels = cluster(BLOBS, 7, known=known)
    assert labels.max() == 6 and ari(known, labels) == 1


def test_equal_small_clusters_pair_up_and_do_not_chain():
    sizes = np.bincount(cluster(nx.ring_of_cliques(60, 8), min_cluster_size=9))
    assert sizes.min() == 16 and sizes.max() <= 24


def test_lone_nodes_are_no_unlabelled_class():
    club = nx.disjoint_union(nx.karate_club_graph(), nx.empty_graph(6))
    known = np.full(40, -1)
    known[[0, 33]] = 0, 1
    assert len(set(cluster(club, 4, known=known)[:34])) == 4
