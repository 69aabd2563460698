"""Fits in other threads and processes give what this one does."""

import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import numpy as np
import pytest
from joblib import Parallel, delayed
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_info

from chameleon import cluster
from chameleon.runtime.blas import single_threaded_blas
from streaming import CluStream, ClusTree, DenStream

X = make_blobs(20_000, centers=5, cluster_std=0.4, random_state=0)[0]
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only on Linux")


def in_a_fork(function, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(function, arguments).get(timeout=120)


def blas_threads():
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]


@needs_fork
def test_a_fit_after_a_fork_of_a_process_that_has_used_threads():
    labels = cluster(X, n_jobs=2)
    assert np.array_equal(in_a_fork(cluster, X), labels)


@needs_fork
def test_a_fork_does_not_inherit_another_threads_blas_limit():
    before, inside, done = blas_threads(), Barrier(2), Event()

    def hold():
        with single_threaded_blas():
            inside.wait()
            done.wait()

    with ThreadPoolExecutor(1) as other:
        other.submit(hold)
        inside.wait()
        try:
            assert in_a_fork(blas_threads) == before
        finally:
            done.set()


def test_fits_under_joblib_on_its_read_only_memory_maps():
    labels = cluster(X)
    for found in Parallel(2, max_nbytes=1)(delayed(cluster)(X) for _ in range(2)):
        assert np.array_equal(found, labels)


@pytest.mark.parametrize("summary", [DenStream, CluStream, ClusTree])
def test_threads_may_share_a_stream_model(summary):
    model, together = summary().partial_fit(X[:3000]), Barrier(4)

    def read(_):
        together.wait()
        return model.predict(X[:50])

    def learn(rows):
        for x, y in rows.tolist():
            model.learn_one({"x": x, "y": y})
        return model.partial_fit(rows).n_clusters_

    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(read, range(4))
        assert len(model.events_) == model.n_clusters_
        assert all(np.array_equal(first, labels) for labels in others)
        list(threads.map(learn, np.split(X[:8000], 16)))
    assert model.n_seen_ == 19_000
