"""A user's summary, beyond the contract that it shares with the built-in ones."""

import pickle
from dataclasses import dataclass, field

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from streaming import DenStream, MicroClusters, StreamClusterer, Summary, WeightedKMeans, plot
from streaming.checkpoint import CheckpointError
from streaming.shards import summarise_shards
from tests.streaming.manual import FullGrid, Grid

POINTS, _ = make_blobs(600, centers=[(0, 0), (20, 0)], random_state=0)
GOOD = MicroClusters([[9, 9], [0, 0]], [3, 1], [0.5, 0], [7, 2])


@dataclass
class Fixed(Summary):
    answer: object

    def start(self, n_features):
        pass

    def learn(self, points, times, clocks):
        pass

    def micro_clusters(self, clock):
        return self.answer


@dataclass
class Shifted(FullGrid):
    origin: np.ndarray = field(default_factory=lambda: np.zeros(2))


def learned(summary):
    return StreamClusterer(summary, WeightedKMeans(2)).partial_fit(POINTS)


def test_micro_clusters_may_be_lists_in_any_order():
    model = learned(Fixed(GOOD))
    assert model.micro_clusters_.weights.tolist() == [1, 3]
    assert model.assign([[8, 8], [1, 1]])[0].tolist() == [7, 2]


def test_there_may_be_no_micro_clusters():
    model = learned(Fixed(MicroClusters([], [], [], [])))
    assert model.micro_clusters_.centers.shape == (0, 2) and model.n_clusters_ == 0
    assert not model.outlier_scores(POINTS).any()


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (None, "must return MicroClusters"),
        (GOOD._replace(centers=[[1], [2]]), "shapes"),
        (GOOD._replace(radii=0.5), "shapes"),
        (GOOD._replace(centers=[[np.nan, 0], [0, 0]]), "centers that are not finite"),
        (GOOD._replace(weights=[1, -1]), "weights that are negative"),
        (GOOD._replace(ids=[0.5, 1]), "integers from 0"),
        (GOOD._replace(ids=[-1, 1]), "integers from 0"),
        (GOOD._replace(ids=[4, 4]), "same id twice"),
    ],
)
def test_a_wrong_answer_names_the_summary(answer, fault):
    model = learned(Fixed(answer))
    for ask in (model.predict, model.outlier_scores):
        with pytest.raises(ValueError, match=f"Fixed.micro_clusters .*{fault}"):
            ask(POINTS)


@pytest.mark.parametrize("wrong", [Grid, DenStream(), None])
def test_only_a_summary_is_taken(wrong):
    with pytest.raises(ValueError, match="summary must be an instance"):
        learned(wrong)


def test_the_users_object_is_left_alone_and_its_settings_are_fixed():
    model = learned(grid := Grid())
    assert not hasattr(grid, "cells") and model.state_.summary.cells
    with pytest.raises(ValueError, match="summary cannot change"):
        model.set_params(summary__width=2).partial_fit(POINTS)
    assert model.fit(POINTS).state_.summary.width == 2


def test_what_a_summary_lacks_is_named(tmp_path):
    model = learned(Grid())
    with pytest.raises(CheckpointError, match="Grid has no arrays or restore method"):
        model.save(tmp_path / "state")
    assert not list(tmp_path.iterdir())
    with pytest.raises(ValueError, match="Grid has no take_in method"):
        model.merge(model)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(POINTS), model.predict(POINTS))


def test_a_checkpoint_needs_the_same_summary(tmp_path):
    learned(FullGrid(width=2)).save(path := tmp_path / "state")
    for other in (None, FullGrid(), Shifted(width=2)):
        with pytest.raises(CheckpointError, match=r"saved with the summary FullGrid\(.*width=2"):
            StreamClusterer.load(path, summary=other)
    DenStream().save(path)
    with pytest.raises(CheckpointError, match="built in"):
        DenStream.load(path, summary=FullGrid())


def test_settings_that_are_arrays_are_compared_by_value(tmp_path):
    learned(Shifted()).save(tmp_path / "state")
    model = StreamClusterer.load(tmp_path / "state", summary=Shifted()).partial_fit(POINTS)
    assert summarise_shards(model, [POINTS, POINTS], n_jobs=1).merge(model).n_seen_ == 2400
    with pytest.raises(ValueError, match="settings differ: summary"):
        model.merge(learned(Shifted(origin=np.ones(2))))


def test_profiles_and_plots():
    model = learned(Grid())
    assert sorted(model.describe()["x0"].round()) == [0, 20]
    assert plot.timeline(model).get_title() == "2 clusters over time"
    assert plot.assignment_areas(model, POINTS, resolution=10).images


def test_begin_names_and_scales_the_columns(summary, tmp_path):
    summary().begin(2, names="ab", scaling=([10, 0], [2, 4])).save(tmp_path / "state")
    model = summary.load(tmp_path / "state")
    with pytest.raises(ValueError, match="learned nothing yet"):
        model.describe()
    assert (model.n_seen_, model.n_clusters_, model.centers) == (0, 0, {})
    model.partial_fit(POINTS)
    plain = summary().partial_fit((POINTS - [10, 0]) / [2, 4])
    assert np.array_equal(model.micro_clusters_.centers, plain.micro_clusters_.centers)
    assert model.feature_names_in_.tolist() == ["a", "b"]
    for options in ({"names": "aa"}, {"scaling": ([0, 0], [1, 0])}, {"scaling": ([0], [1])}):
        with pytest.raises(ValueError, match=next(iter(options))):
            model.begin(2, **options)
    assert model.n_seen_ == len(POINTS)
