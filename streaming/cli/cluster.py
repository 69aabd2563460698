"""The options of `chameleon-stream cluster`, and its claim on the files that it writes."""

import argparse
import sys
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

from chameleon.cli import command
from chameleon.runtime.files import is_stream, remove_drafts
from streaming.cli.model_options import add_model_options, positive_number

SUMMARY = "Cluster the rows of a file or a pipe as they come, and write each row's cluster as CSV."


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    add_model_options(parser)

    option = parser.add_argument_group("stream").add_argument
    option(
        "--window",
        type=command.whole_number(1),
        metavar="N",
        help="rows between reclusterings (default: 1,000 to 40,000, following the half-life)",
    )
    option(
        "--max-wait",
        type=positive_number,
        metavar="SECONDS",
        help="on a slow pipe, end a window early; results then depend on timing",
    )
    option("--time", metavar="COLUMN", help="numbers or datetimes (default: the count of rows)")
    option("--time-format", metavar="PATTERN", help="number, iso, excel or such as '%%d/%%m/%%Y'")
    option(
        "--scale",
        choices=command.SCALES,
        default="none",
        help="rescale each column, by what the first window holds",
    )

    option = parser.add_argument_group("output").add_argument
    option("-o", "--output", default="-", metavar="OUT.csv", help="default: standard output")
    option("--events", metavar="EVENTS.csv", help="births, deaths, merges and splits of clusters")
    option("--scores", action="store_true", help="add a column of each row's outlier score")
    option("--describe", metavar="CLUSTERS.csv", help="each final cluster's size, centre and more")
    option("--plot", type=command.picture_path, metavar="PICTURE", help="the clusters over time")
    option("--checkpoint", metavar="PATH", help="save progress here, and resume if it exists")
    option(
        "--checkpoint-every",
        type=positive_number,
        default=10.0,
        metavar="SECONDS",
        help="default: 10",
    )
    option("--overwrite", action="store_true", help="start anew, replacing outputs and checkpoint")
    command.add_table_options(parser)


def run(arguments: argparse.Namespace, say: command.Say) -> None:
    if (state := arguments.checkpoint) and (state == "-" or is_stream(Path(state))):
        raise ValueError("--checkpoint must be a file")
    outputs = [path for path in (state, arguments.output, arguments.events) if path]
    command.check_outputs(arguments.file, [*outputs, arguments.describe, arguments.plot])
    if arguments.time is None and arguments.time_format:
        raise ValueError("--time-format needs --time COLUMN")
    if arguments.time is None and isinstance(arguments.half_life, timedelta):
        raise ValueError("--half-life as a duration needs --time COLUMN")

    with ExitStack() as stack:
        for path in outputs:
            # Windows cannot remove a lock's file while it is held.
            if sys.platform != "win32" and path != "-" and not is_stream(Path(path)):
                stack.enter_context(locked(path))
        if state:
            remove_drafts(state)
        from streaming.cli.cluster_job import cluster_stream

        cluster_stream(arguments, say)


def locked(path: str) -> ExitStack:
    """Refuse a path that another run holds. The system frees the lock of a run that is killed."""
    from filelock import FileLock, Timeout

    # Beside the file, since each save of a checkpoint replaces the file itself.
    target = Path(path).resolve()
    lock, held = target.with_name(f".{target.name}.lock"), ExitStack()
    try:
        held.enter_context(FileLock(lock, blocking=False))
    except Timeout:
        raise ValueError(f"another run is using {path}; wait for it to end") from None
    held.callback(lock.unlink, missing_ok=True)
    return held
