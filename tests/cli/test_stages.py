import numpy as np
import pytest

from chameleon import Chameleon
from chameleon.cli import main
from chameleon.cli.methods import NAMED_STAGES
from chameleon.pipeline import PACKAGES

POINTS = np.random.default_rng(0).normal(size=(200, 2))
LAST_METHODS = {stage: list(PACKAGES[stage].METHODS)[-1] for stage in NAMED_STAGES}
LAST_METHODS["partitioning"] = "spectral"  # METIS is not on every platform


@pytest.mark.parametrize(
    ("options", "model"),
    [
        (["--preset=chameleon2"], Chameleon.preset("chameleon2")),
        (
            ["--preset=karypis1999", "--cutting=count", "--neighbors=sqrt"],
            Chameleon.preset("karypis1999", cutting="count", n_neighbors="sqrt"),
        ),
        ([f"--{stage}={name}" for stage, name in LAST_METHODS.items()], Chameleon(**LAST_METHODS)),
    ],
)
def test_options_reach_the_estimator(tmp_path, options, model):
    source, result = tmp_path / "points.npy", tmp_path / "labels.csv"
    np.save(source, POINTS)
    assert main(["cluster", str(source), "--clusters=4", "-o", str(result), *options]) == 0
    expected = model.set_params(n_clusters=4).fit_predict(POINTS)
    assert (np.loadtxt(result, skiprows=1) == expected).all()


@pytest.mark.parametrize("option", ["preset", "neighbors", *NAMED_STAGES])
def test_a_wrong_name_is_told_the_listed_ones(capsys, option):
    assert main(["methods"]) == 0
    listed = dict(line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines())
    with pytest.raises(SystemExit, match="2"):
        main(["cluster", "points.csv", f"--{option}", "wrong"])
    assert listed[f"--{option}"] in capsys.readouterr().err
