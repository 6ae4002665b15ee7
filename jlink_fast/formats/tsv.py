"""Mentions as tab-separated values, quoted as in CSV where a value needs it."""

from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from jlink_fast import schema
from jlink_fast.formats.columns import escape_where, join_rows
from jlink_fast.formats.writer import TableWriter

_HEADER_BYTES = 1 << 12


class TsvWriter(TableWriter):
    def __init__(self, stream: BinaryIO, columns: pa.Schema = schema.MENTIONS) -> None:
        super().__init__(stream, columns)
        # Held back, so that a run that fails at once prints nothing that looks like an empty result.
        self._header = ("\t".join(self.columns.names) + "\n").encode()

    def write_rows(self, rows: pa.Table) -> None:
        # Arrow's own writer quotes every string or none, and neither suits `cut` and `grep`.
        pieces = []
        for name in self.columns.names:
            values = escape_where(rows[name].cast(pa.string()), r'["\t\r\n]', _quote)
            pieces += [values.fill_null(""), "\t"]
        self.stream.write(self._header + join_rows([*pieces[:-1], "\n"]))
        self._header = b""

    def finish(self) -> None:
        self.stream.write(self._header)


def _quote(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def read_mentions(data: pa.NativeFile) -> pa.Table:
    """Also reads what a spreadsheet makes of our file: padded cells, another case, empty rows."""
    header, _, _ = data.read(_HEADER_BYTES).decode("utf-8-sig", "replace").lstrip().partition("\n")
    names = [name.strip(' "\r').lower() for name in header.split("\t")]
    data.seek(0)
    cells = pyarrow.csv.read_csv(
        data,
        read_options=pyarrow.csv.ReadOptions(column_names=names),
        parse_options=pyarrow.csv.ParseOptions(delimiter="\t", newlines_in_values=True),
        # No word means null: "NA" is a mention of sodium or noradrenaline.
        convert_options=pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    ).slice(1)
    filled = pc.binary_join_element_wise(*cells.columns, "")
    cells = cells.filter(pc.not_equal(pc.utf8_trim_whitespace(filled), ""))
    columns = {}
    for field in schema.MENTIONS:
        if names.count(field.name) == 1:
            values = cells[field.name] if field.name == "text" else pc.utf8_trim_whitespace(cells[field.name])
            columns[field.name] = pc.if_else(pc.equal(values, ""), None, values).cast(field.type)
    return pa.table(columns)
