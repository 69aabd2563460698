from itertools import pairwise

import numpy as np
import pytest
from scipy.cluster import hierarchy
from sklearn.datasets import load_digits

from chameleon import Chameleon
from chameleon.cutting import JudgedCut
from streaming import CluStream, ClusTree, DenStream, WeightedKMeans

RNG = np.random.default_rng(0)
NESTED = RNG.normal(np.array([[0, 0], [0, 25], [900, 0], [900, 25]])[RNG.integers(4, size=3000)])
DIGITS = load_digits().data[:900]


def refines(fine, coarse):
    return len(set(zip(fine, coarse, strict=True))) == len(set(fine))


@pytest.mark.parametrize(
    ("stream", "X"),
    [
        (DenStream(), NESTED),
        (DenStream(Chameleon(3)), NESTED),
        (DenStream(Chameleon(noise=True)), np.r_[NESTED, RNG.uniform(0, 900, (200, 2))]),
        (CluStream(), DIGITS),
        (ClusTree(), DIGITS),
        (CluStream(Chameleon(9)), NESTED[:6]),
    ],
)
def test_levels_nest_hold_the_clusters_and_are_cuts(stream, X):
    for batch in np.array_split(X, 2):
        ids = stream.partial_fit(batch).micro_labels_
    levels, linkage = stream.levels_, stream.dendrogram()
    assert len(linkage) + 1 == linkage[-1, 3] == len(ids)
    assert hierarchy.is_valid_linkage(linkage) and hierarchy.is_monotonic(linkage)
    assert sum(np.array_equal(each, ids) for each in levels) == 1
    assert all(refines(b, a) and not refines(a, b) for a, b in pairwise(levels))
    for level in levels:
        cut = hierarchy.fcluster(linkage, len(set(level)), "maxclust")
        assert refines(cut, level) and refines(level, cut)


def test_levels_follow_the_stream_and_its_checkpoint(tmp_path):
    stream = DenStream(epsilon=0.4).partial_fit(NESTED[NESTED[:, 0] < 450])
    assert [len(set(each)) for each in stream.levels_] == [2]
    stream.partial_fit(NESTED).levels_[0][:] = 7
    assert [len(set(each)) for each in stream.levels_] == [2, 4]
    stream.save(tmp_path / "stream")
    assert np.array_equal(DenStream.load(tmp_path / "stream").dendrogram(), stream.dendrogram())


def test_one_micro_cluster_has_one_level():
    stream = CluStream().partial_fit(NESTED[:1])
    assert np.array_equal(stream.levels_, [[0]]) and stream.dendrogram().shape == (0, 4)


def test_another_macro_step_is_refused():
    stream = DenStream(WeightedKMeans(2)).partial_fit(NESTED)
    assert not hasattr(stream, "levels_")
    with pytest.raises(ValueError, match="Chameleon as the macro step, not WeightedKMeans"):
        stream.dendrogram()


def test_a_step_cuts_once(monkeypatch):
    cuts, cut = [], JudgedCut.cut
    monkeypatch.setattr(JudgedCut, "cut", lambda self, *rest: cuts.append(self) or cut(self, *rest))
    stream = DenStream()
    for batch in np.split(NESTED, 2):
        assert stream.partial_fit(batch).n_clusters_ > 1
    assert [type(each.local).__name__ for each in cuts] == ["PolishedCut", "SteadyCut"]
