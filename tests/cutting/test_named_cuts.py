import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from chameleon.cutting import CountCut, FirstJumpCut, HeightCut, MajorCut
from chameleon.graph import from_scipy
from chameleon.merging.linkage import linkage_matrix
from chameleon.metrics import ari
from chameleon.stages import Tree


def tree_of(points):
    return Tree(np.arange(len(points)), linkage(np.c_[points], "single"))


@pytest.mark.parametrize("height", [0, 0.01, 0.05, 9])
def test_the_height_cut_matches_scipy(height):
    tree = tree_of(np.random.default_rng(0).random(40))
    labels = HeightCut(height).cut(None, tree, None)
    assert ari(fcluster(tree.linkage, height, "distance"), labels) == 1


@pytest.mark.parametrize(
    ("gaps", "count"),
    [([1, 1, 1, 2, 400, 9000], 3), ([1, 1, 1, 2, 300, 9000], 2), ([1, 1, 1, 2, 50, 60], 3)],
)
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_first_jump_is_found_in_any_unit(gaps, count, unit):
    chain = np.c_[np.zeros(6, int), np.arange(1, 7)]
    tree = Tree(np.arange(7), linkage_matrix(chain, unit * np.cumsum(gaps)))
    assert FirstJumpCut().count(tree) == count


def test_tiny_groups_do_not_count_and_go_to_the_nearest_cluster():
    points = np.r_[-90, np.arange(20), 25 + np.arange(20), 150]
    graph, tree = from_scipy(np.diag(1 / np.diff(points), 1)), tree_of(points)
    assert np.bincount(CountCut().cut(graph, tree, 2)).min() == 1
    assert ari((points > 22).astype(int), MajorCut().cut(graph, tree, 2)) == 1
