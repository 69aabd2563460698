from functools import partial

import numpy as np
import pytest
from sklearn.datasets import make_moons

from chameleon.metrics import ari
from streaming import CluStream, ClusTree, DenStream
from streaming.generators import generate_stream
from streaming.shards import summarise_shards


def batches(seed):
    return (make_moons(2000, noise=0.07, random_state=10 * seed + i)[0] for i in range(5))


@pytest.mark.parametrize("summary", [DenStream, CluStream, ClusTree])
def test_shards_on_dask_score_as_one_summary_does(summary, dask_client):
    shards = [list(batches(seed)) for seed in range(4)]
    X, y = make_moons(3000, noise=0.07, random_state=99)
    whole = summary().partial_fit(np.vstack([batch for shard in shards for batch in shard]))
    merged = summarise_shards(summary(), [partial(iter, s) for s in shards], dask=dask_client)
    assert merged.n_seen_ == whole.n_seen_ == 40_000
    assert ari(y, whole.predict(X)) > 0.95
    assert ari(y, merged.predict(X)) == pytest.approx(ari(y, whole.predict(X)), abs=0.02)


def test_tables_batches_and_functions_give_the_same_in_any_process():
    tables, model = [np.vstack(list(batches(seed))) for seed in range(2)], DenStream()
    here = summarise_shards(model, tables, n_jobs=1)
    there = summarise_shards(model, [np.split(tables[0], 4), lambda: tables[1]], n_jobs=2)
    assert np.array_equal(here.micro_clusters_.centers, there.micro_clusters_.centers)
    assert model.n_seen_ == 0


def test_a_bad_shard_or_none_is_an_error():
    with pytest.raises(ValueError, match="no shard"):
        summarise_shards(DenStream(), [])
    with pytest.raises(ValueError, match="shard 0: row 0 is missing"):
        summarise_shards(DenStream(), [np.full((5, 2), np.nan)], n_jobs=1)


def test_many_overlapping_shards_do_not_break_a_cluster_up():
    X, _ = make_moons(80_000, noise=0.07, random_state=0)
    assert summarise_shards(DenStream(), np.split(X, 8), n_jobs=1).n_clusters_ == 2


def test_sparse_shards_of_a_drifting_stream_merge_into_as_fine_a_summary_as_one():
    X, _ = generate_stream("mixed", 40_000, speed=0.25, seed=0)
    times = np.arange(len(X))
    whole = DenStream(half_life=1000).partial_fit(X, timestamps=times)
    dealt = [[(X[i::8], None, times[i::8])] for i in range(8)]
    merged = summarise_shards(DenStream(half_life=1000), dealt, n_jobs=1)
    assert merged.epsilon_ == pytest.approx(whole.epsilon_, rel=0.5)
