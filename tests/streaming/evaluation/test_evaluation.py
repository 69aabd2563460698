from collections import Counter
from itertools import combinations, permutations
from math import dist, log
from statistics import mean

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import MiniBatchKMeans

from chameleon import Chameleon
from streaming import DenStream
from streaming.cmm import cmm
from streaming.evaluation import SCORES, evaluate
from streaming.generators import generate_stream, stream_batches

SECONDS = ["predict_seconds", "learn_seconds"]


class Scripted:
    """Predicts the given labels, and notes every call."""

    def __init__(self, labels=None):
        self.labels, self.calls, self.count = labels, [], None

    def partial_fit(self, X, timestamps=None):
        self.calls.append(("learn", len(X), self.count))
        self.X, self.timestamps = X, timestamps

    def predict(self, X):
        self.calls.append(("test", len(X), self.count))
        return np.asarray(X)[:, 0] > 0 if self.labels is None else self.labels


class RowByRow:
    def __init__(self):
        self.learned = []

    def learn_one(self, x, t=None):
        self.learned.append((x, t))

    def predict_one(self, x):
        return int(x["a"] > 0)


def scored(X, truth, predicted, **options):
    return evaluate(Scripted(predicted), X, truth, len(X), warm_up=0, **options).iloc[0]


def test_scores_match_values_worked_out_by_hand():
    X = [[0], [2], [10], [12], [14], [30], [16]]
    row = scored(X, [0, 0, 0, 1, 1, 1, -1], [4, 4, 7, 7, 7, -1, 7])
    assert row.purity == pytest.approx(4 / 6)
    # Of 15 pairs, 6 share a class, 4 a cluster, and 2 both.
    assert row.rand == pytest.approx(9 / 15)
    assert row.ari == pytest.approx((2 - 1.6) / (5 - 1.6))
    assert row.ssq == pytest.approx(2 + 20)
    widths = [1 - 2 / 13, 1 - 2 / 11, 1 - 4 / 9, 1 - 8 / 33, 1 - 8 / 39, 1 - 4 / 15]
    assert row.silhouette == pytest.approx(mean(widths))
    assert (row.n_classes, row.n_clusters, row.noise_share) == (2, 2, 1 / 7)


def test_ami_matches_an_average_over_all_permutations():
    def entropy(labels):
        return -sum(n / 6 * log(n / 6) for n in Counter(labels).values())

    def shared(other):
        return entropy(truth) + entropy(other) - entropy(zip(truth, other, strict=True))

    truth, singled = [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 3]
    chance = mean(map(shared, permutations(singled)))
    expected = (shared(singled) - chance) / ((entropy(truth) + entropy(singled)) / 2 - chance)
    row = scored(np.eye(7), [*truth, -1], [0, 0, 1, 1, -1, -1, 0])
    assert row.ami == pytest.approx(expected)


def slow_cmm(X, truth, predicted, k):
    rows = range(len(X))

    def reach(i, name):
        nearest = sorted(dist(X[i], X[j]) for j in rows if truth[j] == name and j != i)[:k]
        return mean(nearest or [0])

    def connectivity(i, name):
        within = [reach(j, name) for j in rows if truth[j] == name]
        usual = np.mean(within) + np.std(within)
        return 1 if name < 0 or reach(i, name) <= usual * (1 + 1e-12) else usual / reach(i, name)

    def tie(a, b):
        both = [connectivity(i, a) * connectivity(i, b) for i in rows if truth[i] == a]
        return mean(sorted(both)[-k:])

    while ties := {
        (a, b): min(tie(a, b), tie(b, a)) for b in set(truth) for a in set(truth) if 0 <= a < b
    }:
        kept, dropped = max(sorted(ties), key=ties.get)
        if ties[kept, dropped] <= 0.5:
            break
        truth = [kept if name == dropped else name for name in truth]

    def class_of(cluster):
        mates = sorted(truth[j] for j in rows if predicted[j] == cluster and truth[j] >= 0)
        return max(mates, key=mates.count, default=-1)

    def remoteness(i, cluster):
        distances = [dist(X[i], X[j]) for j in rows if predicted[j] == cluster]
        return min(distances) / (max(distances) or 1)

    def cost(i):
        if predicted[i] < 0:
            homes = [each for each in predicted if each >= 0 and class_of(each) == truth[i]]
            least = min((remoteness(i, each) for each in homes), default=1)
            return (truth[i] >= 0) * (1 - np.exp(-least))
        mapped = class_of(predicted[i])
        return 1 if mapped < 0 else (mapped != truth[i]) * (1 - connectivity(i, mapped))

    own = [connectivity(i, truth[i]) for i in rows]
    return 1 - sum(own[i] * cost(i) for i in rows) / sum(own)


@pytest.mark.parametrize("seed", range(9))
def test_cmm_matches_a_slow_reference(seed):
    rng, k = np.random.default_rng(seed), 1 + seed % 3
    truth = np.append(rng.integers(-1, 3, 24), 3)
    X = np.round(rng.normal(size=(25, 2)) + (2 + seed // 3) * truth[:, None], seed % 2)
    predicted = np.where(rng.random(25) < 0.4, rng.integers(-1, 7, 25), truth)
    expected = slow_cmm(X.tolist(), truth.tolist(), predicted.tolist(), k)
    assert cmm(X, truth, predicted, k) == pytest.approx(expected)
    assert cmm(X, truth, truth, k) == 1


def test_undefined_scores_are_nan_and_noise_gains_nothing():
    assert scored(np.eye(4), [-1] * 4, [0] * 4)[list(SCORES)].dropna().index.tolist() == ["ssq"]
    row = scored(np.eye(4), [0, 0, 1, 1], [-1] * 4)
    assert row[["purity", "ari", "ami"]].tolist() == pytest.approx([0] * 3, abs=1e-9)
    assert row.cmm == pytest.approx(1 / np.e)
    assert row[["ssq", "silhouette"]].isna().all()


def test_labels_may_be_text_with_gaps():
    assert scored(np.eye(5), ["a", "a", None, "b", "b"], [1, 1, 1, 0, 0]).ari == 1


def test_only_quadratic_scores_are_sampled_and_by_the_seed():
    X, y = generate_stream("blobs", 600)
    rows = [scored(X, y, y // 2, sample_size=200, seed=seed) for seed in (0, 1, 0)]
    assert rows[0].drop(SECONDS).equals(rows[2].drop(SECONDS))
    for a, b in combinations([*rows[:2], scored(X, y, y // 2)], 2):
        assert [name for name in SCORES if a[name] != b[name]] == ["silhouette", "cmm"]


def test_each_window_is_tested_before_it_is_learned_and_its_count_is_not_leaked():
    model = Scripted()
    results = evaluate(model, np.eye(8), [0, 0, 0, 0, 1, 2, 0, 1], 3, give_count="count")
    steps = [("learn", 3, 1), ("test", 3, 1), ("learn", 3, 3), ("test", 2, 3), ("learn", 2, 2)]
    assert model.calls == steps
    assert results.end.tolist() == [3, 6, 8] and results.ari.isna().tolist() == [True, False, False]


@pytest.mark.parametrize("batch_size", [70, 1000])
def test_batches_score_as_the_whole_table_does(batch_size):
    whole = evaluate(Scripted(), *generate_stream("blobs", 700), window=300)
    batched = evaluate(Scripted(), stream_batches("blobs", 700, batch_size), window=300)
    assert whole.drop(columns=SECONDS).equals(batched.drop(columns=SECONDS))


def test_scores_can_be_chosen_and_need_no_labels():
    unlabelled = evaluate(Scripted(), [np.eye(4), np.eye(4)], window=4)
    assert set(unlabelled) & set(SCORES) == {"ssq", "silhouette"}
    assert set(scored(np.eye(2), [0, 1], [0, 1], scores="ari").index) & set(SCORES) == {"ari"}


def test_names_and_timestamps_reach_both_kinds_of_model():
    X = pd.DataFrame({"a": [-1.0, 1, -2, 2], "b": 0.0})
    times = pd.date_range("2020-01-01", periods=4, tz="Asia/Tokyo")
    batch, single = Scripted(), RowByRow()
    for model in (batch, single):
        results = evaluate(model, X, [0, 1, 0, 1], 2, times)
        assert results.time.tolist() == list(times[1::2]) and results.purity[1] == 1
    assert batch.X.equals(X[2:]) and list(batch.timestamps) == list(times[2:])
    assert single.learned[3] == ({"a": 2, "b": 0}, times[3])


@pytest.mark.parametrize("macro", [None, Chameleon()])
def test_the_macro_step_is_given_the_count(macro):
    X, y = generate_stream("blobs", 3000, speed=0)
    model = DenStream(macro=macro)
    last = evaluate(model, X, y, give_count=True).iloc[-1]
    assert model.macro.n_clusters == last.n_classes == last.n_clusters < last.n_micro_clusters
    assert last.ari > 0.9


def test_peers_can_be_evaluated():
    river = pytest.importorskip("river.cluster")
    X, y = generate_stream("blobs", 400, speed=0)
    means = MiniBatchKMeans(len(set(y)), n_init=3, random_state=0)
    assert evaluate(means, X, y, 200).ari[1] > 0.9
    assert evaluate(river.DBSTREAM(0.5), X, y, 200).n_micro_clusters[1] > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": object()}, "partial_fit"),
        ({"y": [0]}, "y has shape"),
        ({"window": 0}, "window"),
        ({"warm_up": -1}, "warm_up"),
        ({"scores": "f1"}, "among"),
        ({"scores": ["ari"]}, "needs true labels"),
        ({"give_count": True}, "needs true labels"),
        ({"model": DenStream(), "y": [0, 1], "give_count": "k"}, "does not have"),
        ({"X": iter([])}, "no rows"),
        ({"X": [[np.nan]]}, "missing"),
        ({"X": [np.eye(2)], "y": [0, 1]}, "with batches"),
        ({"X": [np.eye(2), (np.eye(2), [0, 1])]}, "every batch"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**{"model": Scripted(), "X": np.eye(2), **options})
