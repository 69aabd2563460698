"""The options that draw a database of traces: a map, GeoJSON, an animation and plots."""

import argparse
from datetime import UTC, datetime
from pathlib import Path

from chameleon.cli.command import Say, whole_number
from chameleon.runtime.files import check_writable
from streaming.cli.map_options import add_map_options, tiles_from
from streaming.cli.trace_options import protect_traces


def add_output_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `check_outputs` and `write_outputs` read."""
    add_map_options(parser)
    option = parser.add_argument_group("what to draw").add_argument
    option("--geojson", metavar="OUT.geojson", help="each window's clusters")
    option("--animation", metavar="OUT.gif", help="a film of the windows")
    option("--plots", metavar="DIR", help="a picture of each window, and the scores over time")
    for flag, meaning in (("--draw-from", "end after"), ("--draw-until", "start before")):
        option(flag, type=_time, metavar="TIME", help=f"draw only windows that {meaning} TIME")
    option(
        "--map-circles",
        type=whole_number(1),
        metavar="N",
        help="the most circles in each of the map's two layers (default: 250000)",
    )


def check_outputs(arguments: argparse.Namespace) -> None:
    """Refuse what could not be written, before any work is spent."""
    start, end = arguments.draw_from, arguments.draw_until
    if start and end and start >= end:
        raise ValueError("--draw-from must be earlier than --draw-until")
    files = [arguments.map, arguments.geojson, arguments.animation]
    if "-" in (*files, arguments.db, arguments.plots):
        raise ValueError("--db, --plots, --map, --geojson and --animation need a name, not -")
    tiles_from(arguments)
    protect_traces(arguments.path, [*files, arguments.db])
    if arguments.plots:
        folder = Path(arguments.plots)
        taken = [Path(name).resolve() for name in (*files, arguments.db) if name]
        if folder.resolve() in taken or (folder.exists() and not folder.is_dir()):
            raise ValueError(f"{folder} is a file; --plots needs a folder")
        check_writable(folder / "scores.png" if folder.exists() else folder)


def write_outputs(db_path: str | Path, arguments: argparse.Namespace, say: Say) -> None:
    """Write whatever was asked for, from the finished database."""
    files = [arguments.map, arguments.geojson, arguments.animation]
    if not any([*files, arguments.plots]):
        return

    from streaming.trajectories import geojson, pictures, slider_map
    from streaming.trajectories.stored import read_run

    with read_run(db_path, arguments.draw_from, arguments.draw_until) as run:
        if arguments.map:
            budget = arguments.map_circles or slider_map.MOST_CIRCLES
            slider_map.write_map(run, arguments.map, budget, tiles=tiles_from(arguments))
            say(f"wrote {arguments.map}")
        for path, write in (
            (arguments.geojson, geojson.write_geojson),
            (arguments.animation, pictures.write_animation),
            (arguments.plots, pictures.write_plots),
        ):
            if path:
                write(run, path)
                say(f"wrote {path}")


def _time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like '2008-02-04 08:00'") from None
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
