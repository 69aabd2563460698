from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from sklearn.metrics import adjusted_mutual_info_score

from chameleon.metrics import ami, ari, best_ari, cluster_count, dendrogram_purity


def test_names_of_clusters_do_not_matter():
    assert ari([0, 0, 1, 1, 2], [7, 7, 0, 0, 3]) == 1


def test_reference_noise_is_ignored():
    assert ari([0, 0, 1, 1, -1, -1], [0, 0, 1, 1, 0, 1]) == 1


def test_predicted_noise_counts_as_singletons_and_is_left_unchanged():
    predicted = np.array([0, 0, -1, -1])
    assert ari([0, 0, 1, 1], predicted) == pytest.approx(4 / 7)
    assert predicted.tolist() == [0, 0, -1, -1]
    assert ari([0, 0, 1, 1], [-1] * 4) == 0


def test_best_score_is_over_all_references():
    assert best_ari([[0, 1, 0, 1], [0, 0, 1, 1], [0, 0, 0, 1]], [1, 1, 0, 0]) == 1


def test_cluster_count_leaves_out_noise():
    assert cluster_count([-1, 4, 4, 0]) == 2


@pytest.mark.parametrize(
    ("references", "message"), [([[0, 1, 1]], "equally long"), ([[-1, -1]], "noise"), ([], "empty")]
)
def test_unscorable_input_is_refused(references, message):
    with pytest.raises(ValueError, match=message):
        best_ari(references, [0, 1])


def test_ami_treats_noise_as_ari_does():
    expected = adjusted_mutual_info_score([0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 1, 2])
    assert ami([0, 0, 0, 1, 1, 1, -1], [0, 0, 0, 0, -1, -1, 0]) == pytest.approx(expected)


def slow_purity(tree, labels):
    subtrees = [{row} for row in range(len(labels))]
    for left, right in tree[:, :2].astype(int):
        subtrees.append(subtrees[left] | subtrees[right])
    shares = []
    for a, b in combinations(range(len(labels)), 2):
        if labels[a] == labels[b] >= 0:
            inside = labels[list(next(rows for rows in subtrees if {a, b} <= rows))]
            shares.append(np.mean(inside[inside >= 0] == labels[a]))
    return np.mean(shares)


@pytest.mark.parametrize("method", ["single", "ward"])
@pytest.mark.parametrize("n_classes", [1, 3, 25])
def test_dendrogram_purity_is_the_mean_over_pairs(method, n_classes):
    rng = np.random.default_rng(n_classes)
    tree, labels = linkage(rng.random((60, 2)), method), rng.integers(-1, n_classes, 60)
    assert dendrogram_purity(tree, labels) == pytest.approx(slow_purity(tree, labels))


@pytest.mark.parametrize(
    ("tree", "labels", "message"),
    [
        ([[0, 1]], [0, 0, 1], "over 3 rows"),
        ([[0, 1], [0, 3]], [0, 0, 1], "no tree"),
        ([[0, 3], [1, 2]], [0, 0, 1], "no tree"),
        ([[0, 1], [2, 3]], [0, -1, -1], "nothing to score"),
        ([[0, 1], [2, 3]], ["a", "a", "b"], "a number for each row"),
    ],
)
def test_dendrogram_purity_refuses_what_it_cannot_score(tree, labels, message):
    with pytest.raises(ValueError, match=message):
        dendrogram_purity(tree, labels)
