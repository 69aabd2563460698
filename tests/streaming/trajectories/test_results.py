import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streaming.scores import score_window
from streaming.trajectories.results import agreements


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=1, max_size=30))
def test_agreements_equal_scikit_learns(rows):
    squares, labels = np.array(rows).T
    found = agreements(squares, labels)
    everything = np.arange(len(rows))
    assert found == pytest.approx(
        score_window(found, everything[:, None], squares, labels, everything)
    )
