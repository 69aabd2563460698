import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage, to_tree

from chameleon.cutting.branches import branches_of

seeds, sizes = st.integers(0, 10**6), st.integers(2, 40)


def random_tree(seed, n):
    rng = np.random.default_rng(seed)
    merges, masses = linkage(rng.random((n, 2)), "average"), rng.lognormal(size=n)
    leaves = [node.pre_order() for node in to_tree(merges, rd=True)[1]]
    return branches_of(merges, masses), masses, leaves, rng


@given(seeds, sizes)
def test_nodes_sum_their_leaves_and_the_lighter_comes_first(seed, n):
    branches, masses, leaves, _ = random_tree(seed, n)
    np.testing.assert_allclose(
        branches.shares, [masses[each].sum() / masses.sum() for each in leaves]
    )
    assert (np.diff(branches.shares[branches.children]) >= 0).all()


@given(seeds, sizes)
def test_any_priorities_give_the_count_and_part_what_they_undo(seed, n):
    branches, _, leaves, rng = random_tree(seed, n)
    count = rng.integers(1, n + 1)
    undone = branches.to_undo(rng.normal(size=n - 1), count)
    cores = branches.cores(undone)
    assert len(set(cores) - {-1}) == count
    for light, heavy in branches.children[undone]:
        assert set(cores[leaves[light]]) & set(cores[leaves[heavy]]) <= {-1}
