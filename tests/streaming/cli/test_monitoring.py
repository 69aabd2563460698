import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from streaming import DenStream
from streaming.cli import main


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(truth):
    points = np.random.default_rng(0).normal(size=(len(truth), 2)) + 15 * truth[:, None]
    frame = pd.DataFrame(points * [1, 1000] + [0, 5e4], columns=["depth", "=price"]).round(3)
    frame.to_csv("in.csv", index=False)
    return frame


def test_a_sorted_file_is_labelled_as_it_arrives_however_long_the_window():
    written(truth := np.arange(3).repeat(2000))
    assert main(["cluster", "in.csv", "--scale", "standard", "--window", "9000", "-o", "out"]) == 0
    assert adjusted_rand_score(truth, pd.read_csv("out").cluster) > 0.97


def test_scores_profiles_a_picture_and_a_checkpoint_that_takes_raw_rows(tmp_path):
    frame = written(truth := np.r_[np.arange(2999) % 3, -3])
    outputs = ["-o", "out", "--describe", "about", "--plot", "over.png", "--checkpoint", "state"]
    assert main(["cluster", "in.csv", "--scale", "robust", "--scores", *outputs]) == 0
    out, about, model = pd.read_csv("out"), pd.read_csv("about"), DenStream.load("state")
    assert out.outlier_score.idxmax() == 2999
    assert np.array_equal(model.predict(frame.iloc[:, ::-1]), out.cluster)
    assert model.predict_one(frame.iloc[1].to_dict()) == out.cluster[1]
    means = frame[truth >= 0].groupby(out.cluster).mean()
    assert np.allclose(about[["depth", "'=price"]], means, rtol=0.01, atol=0.1)
    assert (tmp_path / "over.png").read_bytes().startswith(b"\x89PNG")
