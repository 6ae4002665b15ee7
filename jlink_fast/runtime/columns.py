"""Arrow columns straight from buffers. For a few rows, Arrow's `array` and `take` cost several times more."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import frozen, int64, kernel

_TYPES = {np.dtype(kind): pa.from_numpy_dtype(kind) for kind in (np.int32, np.int64, np.float32)}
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


def number_column(values: np.ndarray, is_valid: np.ndarray | None = None) -> pa.Array:
    buffers = [_validity(is_valid), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(_TYPES[values.dtype], len(values), buffers)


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
