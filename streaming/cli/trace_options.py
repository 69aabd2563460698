"""The options that say how to read GPS traces, for every subcommand that does."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from chameleon.cli.command import (
    Say,
    add_layout_options,
    check_outputs,
    tell_guess,
    text_options,
    whole_number,
)
from streaming.cli.model_options import positive_number

if TYPE_CHECKING:
    from streaming.trajectories.reading import Traces


def add_trace_options(parser: argparse.ArgumentParser) -> None:
    """Add PATH, --quiet, and the options that `traces_from` reads."""
    parser.add_argument("path", metavar="PATH", help="a file, a folder or a quoted glob")
    parser.add_argument("-q", "--quiet", action="store_true", help="print only guesses and faults")
    option = parser.add_argument_group("reading (found from the files unless given)").add_argument
    option(
        "--columns",
        type=_roles,
        metavar="LIST",
        help="names or positions from 1, as in vehicle=1,time=2,lon=3,lat=4,speed=5,course=6",
    )
    option(
        "--bounds",
        type=_bounds,
        metavar="W,S,E,N",
        help="drop fixes outside this box; write --bounds=-75,40,-73,41 if it starts with a minus",
    )
    option(
        "--time-format",
        metavar="PATTERN",
        help="iso, number (seconds), milliseconds, excel, or as in '%%d/%%m/%%Y %%H:%%M'",
    )
    option("--year", type=whole_number(1000), help="the first, for times that have none")
    option("--speed-unit", choices=["knots", "km/h", "m/s", "mph"], help="of the speed column")
    option(
        "--fix-interval",
        type=positive_number,
        metavar="SECONDS",
        help="between the positions of a cell that lists a whole trip",
    )
    add_layout_options(option)
    parser.set_defaults(decimal=None)  # either mark is read


def protect_traces(path: str, outputs: Sequence[str | None]) -> None:
    """As `check_outputs`, for every file that PATH stands for."""
    from streaming.trajectories.reading.files import find_files

    for source in find_files(path):
        check_outputs(str(source), outputs)


@contextmanager
def traces_from(arguments: argparse.Namespace, say: Say) -> Iterator["Traces"]:
    """Open the traces, and tell the user how they were understood and what was dropped."""
    from streaming.trajectories.reading import read_traces
    from streaming.trajectories.reading.cleaning import DOUBTFUL

    names = ("columns", "bounds", "year", "time_format", "speed_unit", "fix_interval")
    given = {name: getattr(arguments, name) for name in names}
    with read_traces(arguments.path, text=text_options(arguments), **given) as traces:
        for line in traces.notes:
            (tell_guess if line in traces.guesses else say)(line)
        is_doubtful = any(traces.counts.get(reason) for reason in DOUBTFUL)
        (tell_guess if is_doubtful else say)(traces.describe_counts())
        yield traces


def _roles(text: str) -> dict[str, str]:
    pairs = [item.partition("=") for item in text.split(",")]
    if not all(column for _, _, column in pairs):
        raise argparse.ArgumentTypeError(f"{text!r} is not like vehicle=1,time=2,lon=3,lat=4")
    return {role.strip(): column.strip() for role, _, column in pairs}


def _bounds(text: str) -> tuple[float, float, float, float]:
    try:
        west, south, east, north = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not west,south,east,north") from None
    return west, south, east, north
