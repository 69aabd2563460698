"""The options of every subcommand that draws a map."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from streaming.trajectories.maps import Tiles


def add_map_options(parser: argparse.ArgumentParser) -> None:
    """Add --map, and the options that `tiles_from` reads."""
    option = parser.add_argument_group("map").add_argument
    option("--map", metavar="OUT.html", help="an interactive map that opens without a network")
    option(
        "--tiles",
        metavar="URL_TEMPLATE",
        help="a background from a tile server, such as https://HOST/{z}/{x}/{y}.png "
        "(default: none)",
    )
    option("--attribution", metavar="TEXT", help="the credit that the tiles' provider asks for")


def tiles_from(arguments: argparse.Namespace) -> "Tiles | None":
    """The background asked for. Call it before the work, as it refuses bad map options."""
    if arguments.map == "-":
        raise ValueError("--map needs a name, not -")
    if arguments.tiles is None and arguments.attribution is None:
        return None
    if arguments.tiles is None or arguments.attribution is None:
        raise ValueError("--tiles and --attribution go together: providers ask to be credited")
    if not arguments.map:
        raise ValueError("--tiles needs --map")

    from streaming.trajectories.maps import Tiles

    return Tiles(arguments.tiles, arguments.attribution)
