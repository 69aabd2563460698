import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import rand_score
from sklearn.metrics.cluster import contingency_matrix

from chameleon.metrics import ari
from streaming.evaluation.scores import AGREEMENTS, score_window


@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 3)), max_size=30))
def test_agreements_equal_scikit_learns(rows):
    truth, labels = np.array([(0, 0), *rows]).T
    everything, known = np.arange(len(truth)), truth >= 0
    placed = known & (labels >= 0)
    assert score_window(
        AGREEMENTS, everything[:, None], truth, labels, everything
    ) == pytest.approx(
        {
            "purity": contingency_matrix(truth[placed], labels[placed]).max(0).sum() / known.sum(),
            "rand": rand_score(truth[known], np.where(placed, labels, -1 - everything)[known]),
            "ari": ari(truth, labels),
        }
    )
