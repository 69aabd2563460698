"""Which stages run: what "auto" stands for, and what becomes of an explicit choice."""

import networkx as nx
import numpy as np
import pytest

from chameleon import Chameleon
from chameleon.coarsening import Grouping, LocalMoves
from chameleon.cutting import JudgedCut, MajorCut, PersistentCut, PolishedCut
from chameleon.merging import FittedScore, Modularity
from chameleon.noise import FittedNoise, NoNoise
from chameleon.refinement import Greedy
from chameleon.stages import STAGES

POINTS = np.random.default_rng(0).random((200, 2))
CLUB = nx.karate_club_graph()


@pytest.mark.parametrize(
    ("X", "options", "expected"),
    [
        (POINTS, {}, [Grouping(), FittedScore(), JudgedCut(), NoNoise()]),
        (POINTS, {"noise": True}, [FittedNoise()]),
        (POINTS, {"merging": "shatovska"}, [MajorCut()]),
        (POINTS, {"metric": "dtw"}, [PolishedCut(mixture=False)]),
        (POINTS, {"metric": "dtw", "cutting": "polished"}, [PolishedCut()]),
        (CLUB, {}, [LocalMoves(), Modularity(), PersistentCut()]),
        (CLUB, {"coarsening": "grouping", "merging": "fitted"}, [Grouping(), FittedScore()]),
    ],
)
def test_the_stages_that_ran_are_recorded(X, options, expected):
    ran = Chameleon(**options).fit(X).stages_
    assert all(stage in ran.values() for stage in expected)
    assert list(ran) == list(STAGES)[X is CLUB :]


@pytest.mark.parametrize("merging", ["fitted", "shatovska"])
def test_no_refinement_means_no_greedy_moves(merging, monkeypatch):
    refine = Greedy.refine

    def idle(self, *arguments):
        assert self.passes == 0
        return refine(self, *arguments)

    monkeypatch.setattr(Greedy, "refine", idle)
    assert Chameleon(9, merging=merging, refinement="none").fit(POINTS).n_clusters_ == 9


@pytest.mark.parametrize(
    ("X", "options", "reason"),
    [
        (CLUB, {"graph": "mutual"}, "already a graph"),
        (POINTS, {"partitioning": "metis", "refinement": "fm"}, "its own refinement"),
        (POINTS, {"merging": "ward", "cutting": "polished"}, "heights as odds"),
    ],
)
def test_a_choice_that_cannot_run_is_refused(X, options, reason):
    with pytest.raises(ValueError, match=reason):
        Chameleon(**options).fit(X)


def test_a_preset_takes_a_given_graph_and_another_partitioner():
    assert Chameleon.preset("karypis1999", n_clusters=2).fit(CLUB).n_clusters_ == 2
    pytest.importorskip("pymetis")
    ran = Chameleon.preset("karypis1999", partitioning="metis").fit(POINTS).stages_
    assert "refinement" not in ran
