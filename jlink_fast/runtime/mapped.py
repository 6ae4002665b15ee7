"""Nested tuples of arrays in one Arrow file, memory-mapped so that processes share it."""

import functools
import mmap
import os
from ast import literal_eval
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
import pyarrow as pa
from isal import isal_zlib

from jlink_fast.runtime.cache import mark_in_use, storing
from jlink_fast.runtime.jit import frozen

_CHECKSUM_BYTES = 4


def write_mapped(path: Path, arrays: tuple) -> None:
    """The file is one row, with a column for each array, and then its CRC."""
    fields, columns = [], []
    for name, value in _leaves(arrays, ""):
        layout = {}
        if isinstance(value, np.ndarray):
            layout = {"dtype": _spell_dtype(value.dtype), "shape": repr(value.shape)}
            value = pa.array(np.ascontiguousarray(value).reshape(-1).view(np.uint8))
        elif isinstance(value, int):
            layout, value = {"number": ""}, pa.array([value])
        elif isinstance(value, pa.Table):
            layout, value = {"table": ""}, value.to_struct_array().combine_chunks()
        columns.append(pa.LargeListArray.from_arrays([0, len(value)], value))
        fields.append(pa.field(name, columns[-1].type, metadata=layout))
    with storing(path) as partial:
        with pa.OSFile(str(partial), "wb") as sink, pa.ipc.new_file(sink, pa.schema(fields)) as writer:
            writer.write(pa.record_batch(columns, pa.schema(fields)))
        with partial.open("r+b") as file:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                checksum = _checksum(content)
            file.seek(0, os.SEEK_END)
            file.write(checksum)


def read_mapped(path: Path, shape: type) -> Any:
    """The tuple of class `shape`, or None if the file is absent or damaged. Kernels trust what it holds."""
    try:
        with path.open("rb") as file:
            mark_in_use(file)
            # The mapping keeps the file open, and so marked, until its last array is gone.
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with suppress(AttributeError, OSError):  # only some systems have huge pages, which spare the TLB
            content.madvise(mmap.MADV_HUGEPAGE)
        # This also maps every page, so that annotation has no page faults.
        body = pa.py_buffer(content)[:-_CHECKSUM_BYTES]
        is_whole = len(body) and _checksum(body) == content[-_CHECKSUM_BYTES:]
    except (OSError, ValueError):  # an empty file cannot be mapped
        return None
    return _rebuild(pa.ipc.open_file(body).get_batch(0), shape, "") if is_whole else None


def _spell_dtype(dtype: np.dtype) -> str:
    """With a record's alignment, which is part of the type that a kernel is compiled for."""
    return str(dtype) if dtype.names else repr(dtype.str)


@functools.cache
def _read_dtype(spelled: bytes) -> np.dtype:
    """One object for each, since Numba would compare two equal ones field by field at every call."""
    dtype: np.dtype = np.dtype(literal_eval(spelled.decode()))
    return dtype


def _checksum(content: Any) -> bytes:
    return isal_zlib.crc32(content).to_bytes(_CHECKSUM_BYTES, "little")


def _leaves(arrays: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in arrays._asdict().items():
        if isinstance(value, tuple):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _rebuild(row: pa.RecordBatch, shape: type, prefix: str) -> Any:
    members = []
    for name, member in get_type_hints(shape).items():
        if hasattr(member, "_fields"):
            members.append(_rebuild(row, member, f"{prefix}{name}."))
            continue
        values, layout = row[prefix + name].values, row.schema.field(prefix + name).metadata or {}
        if b"dtype" in layout:
            dtype = _read_dtype(layout[b"dtype"])
            array = np.frombuffer(values.buffers()[1] or b"", dtype, len(values) // dtype.itemsize)
            values = frozen(array.reshape(literal_eval(layout[b"shape"].decode())))
        elif b"number" in layout:
            values = values[0].as_py()
        members.append(pa.Table.from_struct_array(values) if b"table" in layout else values)
    return shape(*members)
