"""Arrow string columns as the bytes and offsets that kernels read, and back."""

import numpy as np
import pyarrow as pa

from jlink_fast.runtime.instructions import load_eight
from jlink_fast.runtime.jit import frozen, helper, int64, kernel

MAX_COMPARED_BYTES = 128
_LARGE_STRING = pa.large_string()
_EACH_BYTE = np.uint64(0x0101010101010101)


def string_buffers(strings: pa.Array | pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """The UTF-8 bytes of an Arrow string column, and offsets into them from 0. A null is empty."""
    if strings.type != _LARGE_STRING:
        strings = strings.cast(_LARGE_STRING)
    if strings.null_count:
        strings = strings.fill_null("")
    if isinstance(strings, pa.ChunkedArray):
        strings = strings.combine_chunks()
    if len(strings) == 0:
        return frozen(np.empty(0, np.uint8)), np.zeros(1, np.int64)
    _, offset_buffer, data_buffer = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(strings) + 1, 8 * strings.offset)
    data = np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
    return frozen(data), offsets - offsets[0]


def string_array(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(offsets, np.int64)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def slice_strings(
    data: np.ndarray, starts: np.ndarray, ends: np.ndarray, kind: pa.DataType = _LARGE_STRING
) -> pa.Array:
    """`data[start:end]` for each pair, as Arrow strings. Plain `string`s must stay under 2 GB in all."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    np.add.accumulate(ends - starts, dtype=np.int64, out=offsets[1:])
    sliced = np.empty(offsets[-1], np.uint8)
    _copy_slices(frozen(np.ascontiguousarray(data)), starts.astype(np.int64), offsets, sliced)
    if kind == _LARGE_STRING:
        return string_array(sliced, offsets)
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(sliced)]
    return pa.Array.from_buffers(kind, len(starts), buffers)


@kernel
def _copy_slices(data: np.ndarray, starts: np.ndarray, offsets: np.ndarray, sliced: np.ndarray) -> None:
    """Fills each range of `sliced` with the data from its start on."""
    for row in range(len(starts)):
        for position in range(offsets[row], offsets[row + 1]):
            sliced[position] = data[starts[row] + position - offsets[row]]


def byte_positions(
    data: np.ndarray, offsets: np.ndarray, rows: np.ndarray, characters: np.ndarray
) -> np.ndarray:
    """Where in `data` each of these characters of these strings starts."""
    positions = characters.astype(np.int64)
    _skip_characters(data, offsets, rows.astype(np.int64), positions)
    return positions


@kernel
def _skip_characters(data: np.ndarray, offsets: np.ndarray, rows: np.ndarray, places: np.ndarray) -> None:
    """Replaces each count of characters by the byte that follows them."""
    position = done = 0
    for number, row in enumerate(rows):
        if number == 0 or row != rows[number - 1] or places[number] < done:
            position, done = offsets[row], 0
        while done < places[number] and position < offsets[row + 1]:
            # A character has at least one byte, so this step cannot go too far.
            end = min(position + places[number] - done, offsets[row + 1])
            position, done = end, done + count_characters(data[position:end])
        while position < offsets[row + 1] and data[position] & 0xC0 == 0x80:
            position += 1
        places[number] = position


@helper
def count_characters(data: np.ndarray) -> int:
    """All bytes count but UTF-8's continuing ones, whose top bits are 10. Eight are looked at together."""
    count, position = len(data), 0
    while position + 8 <= len(data):
        eight = load_eight(data, position)
        continuing = (eight >> np.uint64(7)) & ~(eight >> np.uint64(6)) & _EACH_BYTE
        count, position = count - int64(continuing * _EACH_BYTE >> np.uint64(56)), position + 8
    for rest in range(position, len(data)):
        count -= data[rest] & 0xC0 == 0x80
    return count


@helper
def common_subsequence(one: np.ndarray, other: np.ndarray, masks: np.ndarray) -> int:
    """The length of the longest, by the bit-parallel method of Hyyrö (2004) on two machine words.

    `one` has up to MAX_COMPARED_BYTES. `masks` is [byte, word], and is all zeros before and after.
    """
    for position in range(len(one)):
        masks[one[position], position >> 6] |= np.uint64(1) << np.uint64(position & 63)
    low = high = ~np.uint64(0)
    for byte in other:
        in_low, in_high = low & masks[byte, 0], high & masks[byte, 1]
        carry = np.uint64(low + in_low < low)
        low, high = (low + in_low) | (low - in_low), (high + in_high + carry) | (high - in_high)
    length = 0
    for position in range(len(one)):
        masks[one[position], position >> 6] = 0
        length += int64(~(low if position < 64 else high) >> np.uint64(position & 63) & np.uint64(1))
    return length


@helper
def write_utf8(code_point: int, data: np.ndarray, position: int) -> int:
    """Returns the position after the character."""
    if code_point < 0x80:
        data[position] = code_point
        return position + 1
    following = 1 + (code_point >= 0x800) + (code_point >= 0x10000)
    data[position] = (code_point >> 6 * following | 0xFF80 >> following) & 0xFF
    for place in range(1, following + 1):
        data[position + place] = 0x80 | code_point >> 6 * (following - place) & 0x3F
    return position + following + 1
