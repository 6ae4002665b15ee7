"""Tables as JSON Lines: one object a row."""

import json

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from jlink_fast import schema
from jlink_fast.formats.common.values import as_text, decoded, is_number, is_plain_list, joined, spelled
from jlink_fast.formats.writers.columns import escape_where, join_rows
from jlink_fast.formats.writers.writer import TableWriter

# What JSON forbids in a string, and what some readers take for the end of a line.
_NEEDS_ESCAPE = r'["\\\x00-\x1f\x{85}\x{2028}\x{2029}]'


class JsonLinesWriter(TableWriter):
    def write_rows(self, rows: pa.Table) -> None:
        pieces: list[pa.Array | str] = []
        for name in self.columns.names:
            pieces += [("," if pieces else "{") + json.dumps(name) + ":", _to_json(rows[name])]
        self.stream.write(join_rows([*pieces, "}\n"]))


def _to_json(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    array = decoded(column)
    if is_plain_list(array.type):
        values = pc.binary_join_element_wise("[", joined(array, _to_json(array.values), ","), "]", "")
    elif pa.types.is_nested(array.type):
        values = pa.array(map(spelled, array.to_pylist()), pa.string())
    elif pa.types.is_floating(array.type):  # JSON has no NaN, and no word for infinity
        values = pc.replace_substring(pc.if_else(pc.is_nan(array), None, as_text(array)), "inf", "1e999")
    elif is_number(array.type) or array.type == pa.bool_():
        values = as_text(array)
    else:
        escaped = escape_where(as_text(array), _NEEDS_ESCAPE, lambda value: json.dumps(value)[1:-1])
        values = pc.binary_join_element_wise('"', escaped, '"', "")
    return values.fill_null("null")


def read_mentions(data: pa.NativeFile) -> pa.Table:
    if data.size() == 0:
        return schema.MENTIONS.empty_table()
    return pyarrow.json.read_json(
        data, parse_options=pyarrow.json.ParseOptions(explicit_schema=schema.MENTIONS)
    )
