import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from chameleon.refinement.greedy import Greedy
from tests.reference import random_graph, random_parts


@given(st.integers(0, 10_000), st.integers(2, 30))
def test_lowers_the_cut_within_the_limit(seed, count):
    graph, _ = random_graph(seed, weighted=True)
    parts = random_parts(seed, 120, count)
    heaviest = 1.2 * np.bincount(parts, graph.vertex_weights).max()
    refined = Greedy(3).refine(graph, parts, heaviest)
    assert graph.cut_weight(refined) < graph.cut_weight(parts)
    assert np.bincount(refined, graph.vertex_weights).max() <= heaviest
    assert len(np.unique(refined)) == count
