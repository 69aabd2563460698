"""The `chameleon` command. Libraries load inside functions, so that --help answers at once."""

from collections.abc import Sequence

from chameleon.cli import cluster, command, methods, predict


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = command.Parser(prog="chameleon", description="Graph-based clustering with Chameleon.")
    command.add_subcommands(parser, cluster=cluster, predict=predict, methods=methods)
    return command.run(parser, argv)
