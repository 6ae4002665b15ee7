"""Mentions as Parquet."""

from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from jlink_fast import schema
from jlink_fast.formats.writer import Writer

# A row group for every batch would compress badly and be slow to query.
ROW_GROUP_MENTIONS = 250_000


class ParquetWriter(Writer):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self._file = pq.ParquetWriter(stream, schema.MENTIONS, compression="zstd")
        self._pending = schema.MENTIONS.empty_table()

    def write(self, documents: pa.RecordBatch, mentions: pa.Table, document_rows: np.ndarray) -> None:
        self._pending = pa.concat_tables([self._pending, mentions])
        if len(self._pending) >= ROW_GROUP_MENTIONS:
            self._write_row_group()

    def finish(self) -> None:
        if len(self._pending):
            self._write_row_group()

    def close(self) -> None:
        self._file.close()

    def _write_row_group(self) -> None:
        mentions, self._pending = self._pending, schema.MENTIONS.empty_table()
        self._file.write_table(mentions)


def read_mentions(data: pa.NativeFile) -> pa.Table:
    return pq.ParquetFile(data).read()
