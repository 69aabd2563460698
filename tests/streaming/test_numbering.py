import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from streaming.numbering import numbered


@given(st.lists(st.integers(-5, 5)) | st.lists(st.integers(-(2**63), 2**63 - 1)))
def test_agrees_with_numpy(values):
    labels = np.array(values, np.int64)
    expected = np.unique(labels, return_inverse=True, return_counts=True)
    np.testing.assert_equal(numbered(labels), tuple(expected))
