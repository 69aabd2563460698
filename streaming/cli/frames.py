"""Writes DataFrames of traces as CSV or as GeoJSON."""

import json
from typing import IO, Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from chameleon.cli.command import output_file
from chameleon.tables import write_csv


def append_rows(file: IO[bytes], frame: pd.DataFrame, header: bool = True) -> None:
    write_csv(file, list(frame.columns), [_cells(column) for _, column in frame.items()], header)


def save_table(path: str, frame: pd.DataFrame) -> None:
    with output_file(path) as file:
        append_rows(file, frame)


def save_geojson(path: str, collection: dict[str, Any]) -> None:
    with output_file(path) as file:
        file.write(f"{json.dumps(collection)}\n".encode())


def collection_of(*layers: tuple[pd.DataFrame, str]) -> dict[str, Any]:
    """A feature for each row of each table, whose named column holds its shape."""
    features = [
        {"type": "Feature", "geometry": _geometry(row.pop(shape)), "properties": row}
        for frame, shape in layers
        for row in frame.to_dict("records")
    ]
    return {"type": "FeatureCollection", "features": features}


def _geometry(shape: shapely.Geometry) -> dict[str, Any]:
    """Longitudes run on past 180° rather than jump, so that no line is drawn around the world."""

    def continued(points: np.ndarray) -> np.ndarray:
        return np.column_stack([np.unwrap(points[:, 0], period=360), points[:, 1]]).round(6)

    return json.loads(
        shapely.to_geojson(shapely.orient_polygons(shapely.transform(shape, continued)))
    )


def _cells(column: pd.Series) -> np.ndarray | pa.Array:
    if column.dtype.kind == "M":
        unit: Literal["ms", "s"] = "ms" if column.dt.microsecond.any() else "s"
        return pa.array(np.datetime_as_string(column.to_numpy(), unit, "UTC"), pa.string())
    return (
        column.to_numpy() if column.dtype.kind in "iuf" else pa.array(column.tolist(), pa.string())
    )
