import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from chameleon.graph.gaps import GAP, end_lists_at_gaps
from chameleon.graph.search import build_index


@given(st.integers(0, 10**6), st.integers(2, 9), st.integers(3, 20))
def test_lists_end_with_the_island_and_a_stray_stands_off_its_host(seed, size, width):
    rng = np.random.default_rng(seed)
    truth = np.repeat([0, 1, 2], [200, size, 1])
    index = build_index(
        rng.random((len(truth), width)) + np.outer([0, 1e3, -1e6], np.ones(width))[truth]
    )
    group = np.empty_like(truth)
    group[index.vertex_of_row] = truth
    whole = index.neighbors(10)
    (indices, distances), outsiders = end_lists_at_gaps(whole, np.ones(len(truth)))

    assert np.array_equal(np.sort(outsiders.islanders), np.flatnonzero(group == 1))
    for vertex in outsiders.islanders:
        assert set(indices[vertex]) - {-1} == set(outsiders.islanders) - {vertex}
    assert np.array_equal(indices[group == 0], whole.indices[group == 0])
    (stray,), (host,) = outsiders.strays, outsiders.hosts
    assert group[stray] == 2 and indices[stray].tolist() == [host] + [-1] * 9
    assert distances[stray, 0] <= GAP * distances[host, -1] < whole.distances[stray, 0]
