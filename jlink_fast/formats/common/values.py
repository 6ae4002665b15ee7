"""Columns of any type, as users' own tables have them, and their values as text."""

import json
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_plain_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType) and not pa.types.is_nested(kind.value_type)


def decoded(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """In one piece, and with the values themselves in place of a category's codes."""
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if not pa.types.is_dictionary(array.type):
        return array
    values = array.dictionary
    return (values.cast(pa.string()) if is_text(values.type) else values).take(array.indices)


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A list's items are joined by `|`, and anything more deeply nested becomes JSON."""
    array = decoded(column)
    kind = array.type
    if is_plain_list(kind):
        return joined(array, as_text(array.values).fill_null(""), "|")
    is_moment = isinstance(kind, pa.TimestampType | pa.Time32Type | pa.Time64Type) or pa.types.is_date(kind)
    if is_text(kind) or is_number(kind) or is_moment or kind == pa.bool_():
        return array.cast(pa.string())
    return pa.array(map(spelled, array.to_pylist()), pa.string())


def joined(lists: pa.Array, items: pa.Array, separator: str) -> pa.Array:
    """`items` has a text for each of the lists' `values`."""
    texts = pc.binary_join(pa.ListArray.from_arrays(lists.offsets.cast(pa.int32()), items), separator)
    return pc.if_else(lists.is_valid(), texts, None)


def spelled(value: Any) -> str | None:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=spelled)
    return None if value is None else value.hex() if isinstance(value, bytes) else str(value)
