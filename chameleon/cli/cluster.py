"""`chameleon cluster`: labels for the rows of a table."""

from __future__ import annotations

import argparse
import re
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

from chameleon.cli import command, series
from chameleon.cli.head_start import head_start
from chameleon.cli.methods import NAMED_STAGES, known_name
from chameleon.cli.series import Rows

if TYPE_CHECKING:
    from chameleon.model import Model
    from chameleon.runtime.arrays import Floats, Ints
    from chameleon.tables import Table

SUMMARY = "Cluster the rows of a table, and write CSV with a `cluster` column in input order."

_METRICS = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "dtw", "haversine")
# Spelled out, since the search's own list would import SciPy before there is work to do.
_OTHER_METRICS = (
    "braycurtis", "canberra", "cityblock", "correlation", "dice", "hamming", "infinity", "jaccard",
    "jensenshannon", "l1", "l2", "mahalanobis", "matching", "minkowski", "p", "rogerstanimoto",
    "russellrao", "seuclidean", "sokalmichener", "sokalsneath", "yule",
)  # fmt: skip
_PICTURES = {
    "plot": "draw the clusters",
    "dendrogram": "draw the tree of merges",
    "stages": "draw the stages side by side",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    positive = command.whole_number(1)

    option = parser.add_argument_group("clustering").add_argument
    option("--clusters", type=positive, metavar="N", help="how many (default: found from the data)")
    option("--noise", action="store_true", help="label outliers -1")
    option("--scale", choices=command.SCALES, default="none", help="rescale each column first")
    option(
        "--metric",
        choices=_METRICS + _OTHER_METRICS,
        default="euclidean",
        metavar="NAME",
        help=f"{', '.join(_METRICS)} (latitude and longitude in degrees), or another of "
        "SciPy's names, such as braycurtis; default: euclidean",
    )
    option(
        "--neighbors",
        type=lambda text: known_name("neighbors", text) if text.isalpha() else positive(text),
        metavar="K",
        help="neighbours a point: a number, or the name of a rule (default: auto)",
    )
    option("--seed", type=command.whole_number(0), default=0, metavar="N", help="default: 0")
    option("--jobs", type=positive, metavar="N", help="threads (default: all cores)")

    option = parser.add_argument_group("stages", "`chameleon methods` lists the names").add_argument
    for name in ("preset", *NAMED_STAGES):
        meaning = "a published variant" if name == "preset" else f"the {name} stage"
        option(f"--{name}", type=partial(known_name, name), metavar="NAME", help=meaning)

    option = parser.add_argument_group("output").add_argument
    option("-o", "--output", default="-", metavar="OUT.csv", help="default: standard output")
    for name, meaning in _PICTURES.items():
        option(f"--{name}", type=command.picture_path, metavar="OUT.png", help=meaning)
    series.add_options(parser)
    command.add_table_options(parser)


def run(arguments: argparse.Namespace, say: command.Say) -> None:
    pictures = {name: path for name in _PICTURES if (path := getattr(arguments, name))}
    command.check_outputs(arguments.file, [arguments.output, *pictures.values()])
    if arguments.metric == "haversine" and arguments.scale != "none":
        raise ValueError("--scale would distort the coordinates that --metric haversine needs")
    is_series = arguments.metric == "dtw" or arguments.series or arguments.time or arguments.value
    if is_series and arguments.scale != "none":
        raise ValueError("--scale would distort series; under --metric dtw, see --normalize")
    metric_params = series.metric_params(arguments)

    from chameleon.tables import read_table

    table = read_table(arguments.file, command.text_options(arguments))
    rows = series.long_rows(table, arguments, say) or _wide_rows(table, arguments, say)
    points = rows.values if hasattr(rows.values, "flat") else rows.values.to_numpy()

    from chameleon.model import Model

    choices = {stage: getattr(arguments, stage) for stage in NAMED_STAGES}
    choices["n_neighbors"] = arguments.neighbors
    make_model = partial(Model.preset, arguments.preset) if arguments.preset else Model
    model = make_model(
        **{name: choice for name, choice in choices.items() if choice},
        n_clusters=arguments.clusters,
        metric=arguments.metric,
        metric_params=metric_params,
        noise=arguments.noise,
        random_state=arguments.seed,
        n_jobs=arguments.jobs,
        verbose=not arguments.quiet and sys.stderr.isatty(),
    )
    with command.compile_notice(say), head_start(arguments.jobs):
        labels = model.fit(points).labels_
    noise = f", {(labels < 0).sum():,} of them noise" if arguments.noise else ""
    count = model.n_clusters_
    say(f"found {count:,} cluster{'s' * (count != 1)} in {len(labels):,} rows{noise}")

    # Files come first: whoever reads standard output may close it early.
    if arguments.output != "-":
        _write_labels(arguments.output, rows, labels)
    for name, path in pictures.items():
        with command.drawing():
            command.save_picture(_figure(name, model, rows.values), path)
    if arguments.output == "-":
        _write_labels("-", rows, labels)


def _wide_rows(table: Table, arguments: argparse.Namespace, say: command.Say) -> Rows:
    features = command.announce_features(table, arguments, say)
    beside = list(features.left_out)
    if arguments.metric == "dtw":
        values = series.wide_series(table, features.used, beside)
    else:
        values = _points(table, features.used, arguments)
    return Rows(values, [*map(table.name, beside)], [*map(table.text, beside)])


def _points(table: Table, columns: list[int], arguments: argparse.Namespace) -> Floats:
    if arguments.metric == "haversine":
        return _radians(table, columns)
    points = table.numbers(columns)
    if arguments.scale == "none":
        return points
    from chameleon.tables.scaling import offsets_and_units

    offsets, units = offsets_and_units(points, arguments.scale)
    return (points - offsets) / units


def _radians(table: Table, columns: list[int]) -> Floats:
    """Latitude and longitude, in that order unless their names say otherwise."""
    import numpy as np

    if len(columns) != 2:
        raise ValueError(
            f"--metric haversine needs 2 columns, not {len(columns)}; pass --columns LAT,LON"
        )
    first, second = (table.name(column).lower() for column in columns)
    if re.search(r"(?<![a-z])(lon|lng)|longitude", first) or re.search(r"(?<![a-z])lat", second):
        columns = columns[::-1]
    degrees = table.numbers(columns)
    for row, axis in np.argwhere(np.abs(degrees) > (90, 360))[:1]:
        raise ValueError(
            f"{table.where(row, columns[axis])}: {degrees[row, axis]:g} is not a "
            f"{('latitude', 'longitude')[axis]} in degrees; correct it, or pass --columns LAT,LON"
        )
    return np.radians(degrees)


def _write_labels(path: str, rows: Rows, labels: Ints) -> None:
    from chameleon.tables import names_beside, write_csv

    with command.output_file(path) as file:
        write_csv(file, names_beside(rows.names, ["cluster"]), [*rows.texts, labels])


def _figure(name: str, model: Model, values: Any) -> Any:
    import numpy as np

    from chameleon import plot, plot_series

    if not isinstance(values, np.ndarray):
        if name == "plot":
            return plot_series.series(values, model.labels_)
        if name == "dendrogram":
            return plot_series.named_dendrogram(model, values.index).figure
        values = model.graph_.known_geometry().points[model.vertices_]
    elif model.metric == "haversine":
        values = np.degrees(values[:, ::-1])  # as on a map
    if name == "stages":
        return plot.stages(model, values)
    return (
        plot.clusters(values, model.labels_) if name == "plot" else plot.dendrogram(model)
    ).figure
