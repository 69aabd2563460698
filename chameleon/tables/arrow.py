"""Conversions to and from Arrow. PyArrow's own import pandas, which is slow to load."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa


def to_numpy(numbers: pa.ChunkedArray) -> np.ndarray:
    """A column of numbers as an array that may be read-only; nulls become NaN."""
    return numbers.to_numpy() if numbers.null_count else np.from_dlpack(numbers.combine_chunks())


def from_numpy(values: Any) -> Any:
    """An array of integers as Arrow's; anything else as it is, for PyArrow to convert."""
    if type(values) is not np.ndarray or values.dtype != np.int64 or values.ndim != 1:
        return values
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.int64(), len(values), [None, data])


def owned_buffer(data: bytes) -> pa.Buffer:
    """A copy in Arrow's own memory, for work that Arrow hands to its threads.

    They may drop their input after the call has returned. Dropping a Python object takes the GIL,
    and asking for that while Python shuts down aborts the process.
    """
    buffer = pa.allocate_buffer(len(data))
    pa.FixedSizeBufferWriter(buffer).write(data)
    return buffer


def text_column(strings: Sequence[str]) -> pa.ChunkedArray:
    return pa.chunked_array([from_strings(strings)])


def from_strings(strings: Sequence[str]) -> pa.Array:
    encoded = [string.encode() for string in strings]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    return pa.StringArray.from_buffers(len(encoded), *buffers)
