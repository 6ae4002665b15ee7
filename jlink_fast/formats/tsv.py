"""Mentions as tab-separated values, quoted as in CSV where a value needs it."""

from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from jlink_fast import schema
from jlink_fast.formats.columns import escape_where, join_rows
from jlink_fast.formats.writer import Writer


class TsvWriter(Writer):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        stream.write(("\t".join(schema.MENTIONS.names) + "\n").encode())

    def write(self, documents: pa.RecordBatch, mentions: pa.Table, document_rows: np.ndarray) -> None:
        # Arrow's own writer quotes every string or none, and neither suits `cut` and `grep`.
        pieces = []
        for name in schema.MENTIONS.names:
            values = escape_where(mentions[name].cast(pa.string()), r'["\t\r\n]', _quote)
            pieces += [values.fill_null(""), "\t"]
        self.stream.write(join_rows([*pieces[:-1], "\n"]))


def _quote(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def read_mentions(data: pa.NativeFile) -> pa.Table:
    return pyarrow.csv.read_csv(
        data,
        parse_options=pyarrow.csv.ParseOptions(delimiter="\t", newlines_in_values=True),
        # Only an empty cell is null: "NA" is a mention of sodium or noradrenaline.
        convert_options=pyarrow.csv.ConvertOptions(
            column_types=schema.MENTIONS, null_values=[""], strings_can_be_null=True
        ),
    )
