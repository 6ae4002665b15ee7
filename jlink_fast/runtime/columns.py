"""Arrow columns straight from buffers.

For a few rows, Arrow's `array` and `take` cost several times more. Its `array` also imports pandas wherever
that is installed, which would slow the start.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import frozen, int64, kernel

_TYPES = {np.dtype(kind): pa.from_numpy_dtype(kind) for kind in (np.int32, np.int64, np.float32)}
_DTYPES = {kind: dtype for dtype, kind in _TYPES.items()}
_STRING = pa.string()


class Strings(NamedTuple):
    """The buffers of a `string` column without nulls."""

    data: np.ndarray
    offsets: np.ndarray


def strings_of(column: pa.Array) -> Strings:
    if column.type != _STRING:
        column = column.cast(_STRING)
    _, offsets, data = column.buffers()
    starts = np.frombuffer(offsets or bytes(4), np.int32, len(column) + 1, 4 * column.offset)
    return Strings(frozen(np.frombuffer(data or b"", np.uint8)), frozen(starts))


def numbers_of(column: pa.Array) -> np.ndarray:
    """Of a column without nulls."""
    dtype = _DTYPES[column.type]
    return np.frombuffer(column.buffers()[1] or b"", dtype, len(column), column.offset * dtype.itemsize)


def number_column(values: np.ndarray, is_valid: np.ndarray | None = None) -> pa.Array:
    buffers = [_validity(is_valid), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(_TYPES[values.dtype], len(values), buffers)


def text_column(texts: Sequence[str]) -> pa.Array:
    """Of a few texts, as `large_string`."""
    encoded = [text.encode() for text in texts]
    offsets = np.array([0, *accumulate(map(len, encoded))], np.int64)
    return pa.Array.from_buffers(
        pa.large_string(), len(texts), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )


def table_without_rows(schema: pa.Schema) -> pa.Table:
    return pa.Table.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)


def string_column(strings: Strings, rows: np.ndarray) -> pa.Array:
    """The strings of these rows, and null for a negative one."""
    rows, offsets = np.array(rows, np.int32), np.empty(len(rows) + 1, np.int32)
    size, nulls = _measure(strings.offsets, rows, offsets)
    if size >> 31:
        raise OverflowError("a column of one batch has more than 2 GB of text")
    data = np.empty(size, np.uint8)
    _copy(*strings, rows, offsets, data)
    buffers = [_validity(rows >= 0) if nulls else None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(_STRING, len(rows), buffers, nulls)


def _validity(is_valid: np.ndarray | None) -> pa.Buffer | None:
    return None if is_valid is None else pa.py_buffer(np.packbits(is_valid, bitorder="little"))


@kernel
def _measure(starts: np.ndarray, rows: np.ndarray, offsets: np.ndarray) -> tuple[int, int]:
    """Writes where each row's string will start. Returns the bytes in all, and the number of nulls."""
    size = nulls = int64(0)
    for number, row in enumerate(rows):
        prefetch(starts, int64(rows[min(number + LOOKAHEAD, len(rows) - 1)]))
        offsets[number], nulls = size, nulls + (row < 0)
        size += 0 if row < 0 else starts[row + 1] - starts[row]
    offsets[len(rows)] = size
    return size, nulls


@kernel
def _copy(
    source: np.ndarray, starts: np.ndarray, rows: np.ndarray, offsets: np.ndarray, data: np.ndarray
) -> None:
    """Fills each range of `data` with its row's string."""
    for number, row in enumerate(rows):
        prefetch(source, int64(starts[max(rows[min(number + LOOKAHEAD, len(rows) - 1)], 0)]))
        shift = starts[max(row, 0)] - offsets[number]
        for position in range(offsets[number], offsets[number + 1]):
            data[position] = source[position + shift]
