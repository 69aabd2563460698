"""--quiet hides progress and results, but no guess."""

from pathlib import Path

import pytest

from streaming.cli import main

FLEET = ["who,t,lon,lat"] + [
    f"{'ab'[n % 2]},{1_714_996_800 + 30 * n},{10 + n % 2},50" for n in range(40)
]
QUARTERS = ["quarter,sales"] + [
    f"{2000 + n // 4}Q{n % 4 + 1},{9 * (n % 4) + n**3 % 11}" for n in range(24)
]
DAYS = ["day,x"] + [f"{n}/01/2024,{n % 3}.5" for n in range(1, 30)]


@pytest.mark.parametrize(
    ("lines", "command", "guesses", "answers"),
    [
        (
            FLEET,
            "stops",
            ["'who' names the vehicles", "times are read as seconds"],
            "--columns vehicle=1,time=2,lon=3,lat=4 --time-format number",
        ),
        (
            QUARTERS,
            "forecast --folds 1",
            ["using sales over quarter", "a season of 4"],
            "--time quarter --value sales --season 4",
        ),
        (DAYS, "cluster --time day", ["in the format '%d/%m/%Y'"], "--time-format %d/%m/%Y"),
    ],
    ids=["stops", "forecast", "cluster"],
)
def test_guesses_show_until_options_settle_them(tmp_path, capsys, lines, command, guesses, answers):
    (path := Path(tmp_path, "in.csv")).write_text("\n".join(lines))
    arguments = [*command.split(), str(path), "-q"]
    assert main(arguments) == 0
    told = capsys.readouterr().err
    assert [guess for guess in guesses if guess not in told] == []
    assert main([*arguments, *answers.split()]) == 0
    assert capsys.readouterr().err == ""
