import numpy as np
import pytest

from chameleon.metrics import ari, best_ari, cluster_count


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
