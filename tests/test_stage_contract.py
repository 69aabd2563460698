"""What every method of every stage, and every preset, promises."""

import pickle
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, is_monotonic, is_valid_linkage
from scipy.sparse.csgraph import connected_components
from sklearn.base import clone

from chameleon import Chameleon, cutting, graph, merging
from chameleon.graph.weightings import WEIGHTS
from chameleon.metrics import ari
from chameleon.pipeline import PACKAGES
from chameleon.presets import PRESETS

rng = np.random.default_rng(0)
BLOB_OF_ROW = np.arange(240) % 3
BLOBS = rng.normal(size=(240, 2)) + 40 * np.eye(3, 2)[BLOB_OF_ROW]
INPUTS = {
    "disconnected": BLOBS,
    "duplicated": np.repeat(rng.normal(size=(25, 3)), rng.integers(1, 30, 25), axis=0),
    "grid": np.indices((7, 7)).reshape(2, -1).T,
    "outlier": np.r_[rng.normal(size=(40, 2)), [[1e9, 0]]],
    "identical": np.ones((9, 2)),
    **{f"{n} rows": rng.normal(size=(n, 2)) for n in (1, 2, 3, 5)},
}
CHOICES = {
    **{
        f"{stage}={name}": {stage: name}
        for stage, package in PACKAGES.items()
        for name in package.METHODS
        if stage != "noise" and (name != "metis" or find_spec("pymetis"))
    },
    **{
        f"{name}, {weights}": {"graph": type(builder)(weights=weights)}
        for name, builder in graph.METHODS.items()
        for weights in WEIGHTS
    },
    **PRESETS,
}
every_choice = pytest.mark.parametrize("options", CHOICES.values(), ids=CHOICES)


def check_fit(options, X, count):
    model = Chameleon(count, **options)
    if count is None and model.cutting == "count":
        with pytest.raises(ValueError, match="needs n_clusters"):
            model.fit(X)
        return
    labels = model.fit_predict(X)
    assert set(labels) == set(range(count or model.n_clusters_))
    assert len(np.unique(np.c_[X, labels], axis=0)) == len(np.unique(X, axis=0))
    ties = model.graph_.to_scipy()
    assert (ties != ties.T).nnz == 0 and not ties.diagonal().any()
    assert (ties.data > 0).all() and np.isfinite(ties.data).all() and ties.dtype == np.float32
    assert connected_components(ties)[0] == 1
    assert len(model.linkage_) == model.parts_.max() and np.isfinite(model.linkage_).all()
    if len(model.linkage_):
        assert is_valid_linkage(model.linkage_) and is_monotonic(model.linkage_)
        for k in range(1, min(len(model.linkage_) + 2, 12)):
            assert fcluster(model.linkage_, k, "maxclust").max() == k


@every_choice
def test_awkward_inputs_get_exactly_the_count(options):
    for X in INPUTS.values():
        distinct = len(np.unique(X, axis=0))
        for count in {None, 1, min(4, distinct), distinct if distinct < 30 else 1}:
            check_fit(options, X, count)


@every_choice
def test_a_pickled_clone_gives_the_same_labels(options):
    model = Chameleon(4, **options)
    copy = pickle.loads(pickle.dumps(clone(model)))
    assert (model.fit_predict(BLOBS) == copy.fit_predict(BLOBS)).all()


@pytest.mark.parametrize("merger", merging.METHODS)
@pytest.mark.parametrize("cutter", cutting.METHODS)
def test_every_cut_reads_a_tree_or_says_why_not(merger, cutter):
    options = {"merging": merger, "cutting": cutter}
    if cutter in ("polished", "judged") and merger in ("ward", "ri_rc", "shatovska"):
        with pytest.raises(ValueError, match="reads heights as odds"):
            Chameleon(**options).fit(BLOBS)
        return
    for count in (None, 2, 17):
        check_fit(options, BLOBS, count)
    assert ari(BLOB_OF_ROW, Chameleon(3, **options).fit_predict(BLOBS)) > 0.95


@pytest.mark.parametrize("merger", ["ward", "ri_rc", "shatovska"])
def test_the_default_cut_needs_no_calibrated_heights(merger):
    assert Chameleon(merging=merger).fit(1000 * BLOBS).n_clusters_ == 3


@pytest.mark.parametrize("name", PRESETS)
def test_presets_separate_blobs_and_take_overrides(name):
    model = Chameleon.preset(name, n_clusters=3, n_neighbors=9).fit(BLOBS)
    assert model.n_neighbors_ == 9 and ari(BLOB_OF_ROW, model.labels_) > 0.95


def test_an_unknown_preset_is_told_the_names():
    with pytest.raises(ValueError, match="karypis1999"):
        Chameleon.preset("karypis")
