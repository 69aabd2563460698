import pytest

from chameleon.cli import command
from paper.experiments.__main__ import PAPER, parser


def main(*words):
    return command.run(parser(), [str(word) for word in words])


def test_quick_results_repeat_exactly(tmp_path):
    for folder in "ab":
        words = ["--quick", "--jobs", 1, "--output", tmp_path / folder]
        assert main("neighbors.k_sweep", "macro_steps.river_peers", *words) == 0
    for name in ("k_sweep.csv", "river_peers.csv"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_missing_data_is_explained_and_earlier_results_stay(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CHAMELEON_DATA", str(tmp_path))
    (stored := tmp_path / "hotspots.csv").write_text("earlier")
    assert main("traces.hotspots", "--output", tmp_path) == 1
    assert "Smart Ocean Construction" in capsys.readouterr().err
    assert stored.read_text() == "earlier"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--quick", "--output", PAPER / "results"], "must not replace"),
        (["nothing"], "choose from stages"),
        (["series.nothing"], "choose from ucr"),
    ],
)
def test_wrong_requests_are_refused(words, message, capsys):
    assert main(*words) == 1
    assert message in capsys.readouterr().err
