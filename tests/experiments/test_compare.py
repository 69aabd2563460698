from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, v_measure_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from chameleon import Chameleon
from chameleon.experiments import Comparison, FailedCellsWarning, Named, compare
from chameleon.metrics import dendrogram_purity

X, Y = make_blobs(60, centers=[[0, 0], [20, 0], [0, 20]], random_state=0, shuffle=False)
EVERY = ("given", "auto", "best", "noise")


def scores(methods, data, **options):
    result = compare(methods, data, n_jobs=1, **options)
    return result.scores.set_index(["method", "protocol"])["ari"].to_dict()


def test_each_kind_of_method_gets_the_protocols_that_it_can_take():
    methods = {
        "pipeline": make_pipeline(StandardScaler(), KMeans(random_state=0)),
        "mixture": GaussianMixture(random_state=0),
        "threshold": AgglomerativeClustering(None, distance_threshold=1e9),
        "density": DBSCAN(4),
        "counted": lambda X, k: np.arange(len(X)) * k // len(X),
        "plain": lambda X: np.where(X[:, 0] > 10, "right", "left"),
    }
    found = scores(methods, {"blobs": (X, np.array(list("abc"))[Y])}, protocols=EVERY)
    halves = pytest.approx(adjusted_rand_score(Y, Y == 1))
    expected = {(name, protocol): 1 for name in methods for protocol in EVERY[:3]}
    del expected["density", "given"], expected["plain", "given"]
    expected |= {("threshold", "auto"): 0, ("plain", "auto"): halves, ("plain", "best"): halves}
    assert found == expected


def test_noise_is_a_class_only_under_its_protocol():
    noisy = np.where(Y == 2, -1, Y)
    methods = {"lumps": lambda X: Y == 1}
    found = scores(methods, {"set": (X, noisy)}, protocols=("auto", "noise"))
    assert found == {("lumps", "auto"): 1, ("lumps", "noise"): adjusted_rand_score(Y, Y == 1)}


def test_real_sets_fill_in_noise_and_an_empty_folder_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("CHAMELEON_DATA", str(tmp_path))
    methods = {"shy": lambda X: np.where(np.arange(60) % 2, Y, -1)}
    with pytest.raises(FileNotFoundError, match="pip download"):
        compare(methods, "real")
    (tmp_path / "real").mkdir()
    np.savez(tmp_path / "real/cells_hipc.npz", X=X, y=np.r_[0, Y[1:] + 1], metric="euclidean")
    assert scores(methods, "real", protocols=EVERY) == {("shy", "auto"): 1, ("shy", "best"): 1}


def test_a_stage_of_the_user_runs_inside_chameleon():
    class OneCluster:
        def cut(self, *arguments):
            raise RuntimeError("my stage ran")

    methods = {"default": Chameleon(), "mine": Chameleon(cutting=OneCluster())}
    with pytest.warns(FailedCellsWarning, match="1 of 2 cells"):
        result = compare(methods, {"blobs": (X, Y)}, n_jobs=1)
    assert result.failures["error"].tolist() == ["RuntimeError: my stage ran"]
    assert result.table()["mean"].to_dict() == {("given", "default"): 1, ("auto", "default"): 1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"methods": {"k": KMeans}}, r"such as KMeans\(\)"),
        ({"methods": [KMeans()]}, "dict of estimators"),
        ({"data": {"short": (X, Y[1:])}}, "'short'.*each of 60 rows"),
        ({"data": {"blank": (X, Y * 0 - 1)}}, "no labelled row"),
        ({"data": (X, Y)}, "by name"),
        ({"protocols": "all"}, "among given"),
        ({"score": "nmi"}, "one of ari, ami"),
        ({"score": Named("error", "ami")}, "cannot be called"),
        ({"score": "dendrogram_purity", "protocols": "given"}, "among tree"),
    ],
)
def test_wrong_arguments_are_named(change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        compare(**{"methods": {"k": KMeans()}, "data": {"blobs": (X, Y)}} | change)


def comparison(table):
    rows = table.rename_axis("problem").reset_index().melt("problem", None, "method", "ari")
    return Comparison(rows.dropna().assign(protocol="auto", error=None))


def test_the_table_pairs_the_sets_that_all_finished():
    table = pd.DataFrame(np.random.default_rng(0).random((13, 3)), columns=list("cab"))
    table["b"] -= 0.6
    table.loc[0, "a"] = np.nan
    found, kept = comparison(table).table().loc["auto"], table[1:]
    assert found["mean"].to_dict() == pytest.approx(kept.mean().to_dict())
    assert found["p"]["b"] == pytest.approx(2 * stats.wilcoxon(kept["b"], kept["c"]).pvalue)
    assert found["difference"]["b"] < 0 < comparison(table).table("b")["difference"].min()


def test_names_stay_text_in_every_output():
    result = comparison(pd.DataFrame({"$\\bad_{$ & 5%": [0.9, 0.8], "a|<b>\nc": [0.8, 0.9]}))
    assert r"\$\textbackslash{}bad\_\{\$ \& 5\% & 2 & 0.850" in result.to_latex()
    assert r"| a\|\<b\> c | 2 |" in result.to_markdown()
    result.figure().savefig(BytesIO())


@pytest.mark.parametrize(
    ("score", "column", "title", "function"),
    [
        ("ami", "ami", "AMI", adjusted_mutual_info_score),
        (v_measure_score, "v_measure_score", "v_measure_score", v_measure_score),
        (Named("Loss", lambda a, b: -2 - len(a)), "Loss", "Loss", lambda a, b: -52),
    ],
)
def test_another_score_is_used_and_named(score, column, title, function):
    methods = {"halves": lambda X: Y == 1, "truth": lambda X: Y}
    data = {"set": (X, np.r_[[-1] * 10, Y[10:]])}
    result = compare(methods, data, score=score, protocols="best", n_jobs=1)
    assert result.scores[column][0] == pytest.approx(function(Y[10:], Y[10:] == 1))
    assert result.table().columns.name == title
    assert title in result.figure().axes[0].get_title()
    for text in result.to_markdown(), result.to_latex():
        assert f"Mean {title} (95" in text.replace("\\", "")


@pytest.mark.parametrize("score", ["dendrogram_purity", dendrogram_purity])
def test_trees_are_scored_and_a_method_without_one_is_told(score):
    class Single(KMeans):
        def dendrogram(self):
            return linkage(X, "single")

    methods = {
        "children": make_pipeline(FunctionTransformer(), AgglomerativeClustering()),
        "function": lambda X: linkage(X, "ward"),
        "method": Single(),
        "flat": KMeans(),
        "labels": lambda X: Y,
    }
    mixed = np.where(np.arange(60) % 4, Y, 0)
    with pytest.warns(FailedCellsWarning, match="2 of 5.*KMeans has no tree"):
        result = compare(methods, {"set": (X, mixed)}, score=score, n_jobs=1)
    ward, single = (dendrogram_purity(linkage(X, each), mixed) for each in ("ward", "single"))
    assert result.by_set("tree").loc["set"].tolist() == pytest.approx([ward, ward, single])
    assert "return a linkage" in result.failures["error"].iloc[1]
    assert "Mean dendrogram purity" in result.to_latex()


def test_chameleon_is_scored_by_its_tree_over_the_rows():
    mixed = np.where(np.arange(60) % 4, Y, 0)
    result = compare({"own": Chameleon()}, {"set": (X, mixed)}, score="dendrogram_purity", n_jobs=1)
    purity = dendrogram_purity(Chameleon().fit(X).dendrogram(), mixed)
    assert 0.5 < purity < 1 and result.by_set("tree").loc["set", "own"] == pytest.approx(purity)
