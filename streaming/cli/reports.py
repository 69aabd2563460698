"""What `chameleon-stream cluster` can write about its clusters when the run ends."""

import argparse

from chameleon.cli import command
from chameleon.tables import names_beside, write_csv
from streaming.base import StreamClusterer


def write_reports(model: StreamClusterer, arguments: argparse.Namespace) -> None:
    if arguments.describe and model.n_seen_:
        table = model.describe()
        columns = [
            column.dt.total_seconds() if column.dtype.kind == "m" else column
            for _, column in table.items()
        ]
        with command.output_file(arguments.describe) as file:
            *names, cluster = names_beside([*map(str, table.columns)], ["cluster"])
            names = [cluster, *names]
            write_csv(file, names, [each.to_numpy() for each in (table.index, *columns)])
    if arguments.plot and model.n_seen_:
        with command.drawing():
            from streaming.monitoring.picture import timeline

            command.save_picture(timeline(model).figure, arguments.plot)
