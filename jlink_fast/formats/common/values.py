"""Columns of any type, as users' own tables have them, and their values as text."""

import json
import math
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from itertools import chain
from numbers import Real
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_LONGEST_TYPE = 5000  # in characters, as Arrow spells it
_NUMBERS = {pa.int64(): "^-?[0-9]{1,15}$", pa.float64(): r"^-?[0-9]{1,15}(\.[0-9]+)?$"}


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


def column_of(values: list[Any]) -> pa.Array:
    """Of the values' own type if they share one, and otherwise of text."""
    values = [None if isinstance(value, float) and math.isnan(value) else value for value in values]
    classes = set(map(type, values)) - {type(None)}
    if classes == {date, datetime}:  # a workbook's midnights are read as dates
        return pa.array(datetime.combine(each, time()) if type(each) is date else each for each in values)
    # Arrow would take True for 1.0 among numbers, and 5 for a day among dates.
    if len({Real if issubclass(each, Real) and each is not bool else each for each in classes}) <= 1:
        with suppress(pa.ArrowException, OverflowError):
            if _is_storable(pa.infer_type(values)):
                return pa.array(values)
    return pa.array(map(spelled, values), pa.large_string())


def _is_storable(kind: pa.DataType) -> bool:
    """Parquet has no object without keys. One whose keys are data, such as words, would fill the memory."""
    return len(str(kind)) <= _LONGEST_TYPE and "struct<>" not in str(kind)


def with_numbers(texts: pa.Array) -> pa.Array:
    """Numbers, if each would be written back as it stands. So "007" and "250.00" stay text."""
    for kind, pattern in _NUMBERS.items():
        if texts.null_count < len(texts) and pc.all(pc.match_substring_regex(texts, pattern)).as_py():
            numbers = texts.cast(kind)
            return numbers if numbers.cast(texts.type).equals(texts) else texts
    return texts


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Every column of any, each with a type that holds all its values."""
    first, *others = schemas
    if all(map(first.equals, others)):
        return first
    types: dict[str, pa.DataType] = {}
    for field in chain(first, *others):
        types[field.name] = _common_type(types.get(field.name, field.type), field.type)
    return pa.schema(types)


def _common_type(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    if {one, other} == {pa.date32(), pa.timestamp("us")}:
        return pa.timestamp("us")
    with suppress(pa.ArrowException):
        both = pa.unify_schemas([pa.schema({"": one}), pa.schema({"": other})], promote_options="permissive")
        if one == other or _is_storable(both[0].type):
            return both[0].type
    return pa.string()


def conformed(table: pa.Table, common: pa.Schema) -> pa.Table:
    columns = []
    for field in common:
        column = table[field.name] if field.name in table.column_names else pa.nulls(len(table), field.type)
        if is_text(field.type) and not is_text(column.type):
            column = as_text(column)
        columns.append(column if column.type == field.type else column.cast(field.type, safe=False))
    return pa.Table.from_arrays(columns, schema=common)
