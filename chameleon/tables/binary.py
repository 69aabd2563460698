"""Reads Parquet and .npy files chunk by chunk."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa

from chameleon.tables.table import Schema, Table, TableError

_CHUNK_CELLS = 1 << 20


def parquet_chunks(file: IO[bytes]) -> Iterator[Table]:
    """Yield the rows of a Parquet file, which must be seekable."""
    import pyarrow.parquet

    # Arrow's threads must never hold a Python file or its bytes: see `arrow.owned_buffer`.
    parquet = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
    fields = parquet.schema_arrow
    from_pandas = fields.pandas_metadata or {}
    index = from_pandas.get("index_columns", [])
    kinds = {c.get("field_name"): c["numpy_type"] for c in from_pandas.get("columns", [])}
    schema = Schema(
        tuple(fields.names),
        declared_text=frozenset(c for c, name in enumerate(fields.names) if name in index),
        place="row",
    )
    done = 0
    for batch in parquet.iter_batches(1 + _CHUNK_CELLS // max(1, len(fields)), use_threads=False):
        columns = [
            _plain(column, kinds.get(name, ""))
            for name, column in zip(schema.names, batch.columns, strict=True)
        ]
        yield _chunk(schema, columns, done)
        done += len(batch)


def _plain(column: pa.Array, pandas_type: str) -> pa.Array:
    """Text of one type. pandas stores periods as counts, which would pass for numbers."""
    if pandas_type.startswith("period["):
        import pandas as pd

        counts = getattr(column, "storage", column).fill_null(pd.NaT.value).to_numpy()
        periods = pd.PeriodIndex.from_ordinals(counts, freq=pandas_type[7:-1])
        return pa.array(periods.astype(str).to_numpy(object), pa.string(), mask=periods.isna())
    return column.cast(pa.string()) if pa.types.is_large_string(column.type) else column


def npy_chunks(file: IO[bytes]) -> Iterator[Table]:
    """Yield the rows of a .npy file, never unpickling anything."""
    npy = np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, by_column, dtype = read_header(file)
    if dtype.hasobject:
        raise TableError("the array holds Python objects; save it as numbers, with astype(float)")
    if len(shape) not in ((1,) if dtype.names else (1, 2)):
        raise TableError(f"the array has shape {shape}; reshape it to rows and columns")
    count, width = (*shape, 1)[:2]
    schema = Schema(dtype.names or ("",) * width, place="row")
    step = count if by_column else 1 + _CHUNK_CELLS // max(1, width)
    for done in range(0, count if width else 0, step or 1):
        size = min(step, count - done) * width * dtype.itemsize
        if len(data := file.read(size)) < size:
            raise EOFError("the array is cut short")
        values = np.frombuffer(data, dtype).astype(dtype.newbyteorder("="), copy=False)
        if dtype.names:
            columns = [values[name] for name in dtype.names]
        else:
            columns = list(values.reshape((-1, width), order="F" if by_column else "C").T)
        yield _chunk(schema, [pa.array(column) for column in columns], done)


def _chunk(schema: Schema, columns: list[pa.Array], rows_before: int) -> Table:
    rows = np.arange(len(columns[0])) + rows_before + 1
    return Table(schema, [pa.chunked_array([column]) for column in columns], rows)
