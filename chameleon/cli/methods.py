"""`chameleon methods`: the names that the options of `chameleon cluster` accept."""

import argparse

from chameleon.cli import command
from chameleon.stages import STAGES

SUMMARY = "List the presets, the rules for --neighbors, and the methods of each stage."
NAMED_STAGES = [stage for stage in STAGES if stage != "noise"]  # --noise is a switch


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(quiet=False)


def _names() -> dict[str, list[str]]:
    """What each option accepts. The tables load numba, so argparse's `choices` cannot hold them."""
    from chameleon.graph.neighbor_count.choice import RULES
    from chameleon.pipeline import PACKAGES
    from chameleon.presets import PRESETS

    stages = {stage: ["auto", *PACKAGES[stage].METHODS] for stage in NAMED_STAGES}
    return {"preset": list(PRESETS), "neighbors": ["auto", *RULES], **stages}


def known_name(option: str, name: str) -> str:
    if name not in (names := _names()[option]):
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(names)}")
    return name


def run(arguments: argparse.Namespace, say: command.Say) -> None:
    for option, names in _names().items():
        print(f"--{option:<14}{', '.join(names)}")
