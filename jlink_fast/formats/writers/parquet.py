"""Tables as Parquet."""

from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from jlink_fast import schema
from jlink_fast.formats.writers.writer import TableWriter

# A row group for every batch would compress badly and be slow to query.
ROW_GROUP_MENTIONS = 100_000
_ROW_GROUP_BYTES = 32_000_000


class ParquetWriter(TableWriter):
    is_binary = True

    def __init__(self, stream: BinaryIO, columns: pa.Schema = schema.MENTIONS) -> None:
        super().__init__(stream, columns)
        self._file = pq.ParquetWriter(stream, columns, compression="zstd", write_page_checksum=True)
        self._pending: list[pa.Table] = []
        self._pending_rows = self._pending_bytes = 0

    def write_rows(self, rows: pa.Table) -> None:
        if len(rows):
            self._pending.append(rows)
            self._pending_rows += len(rows)
            self._pending_bytes += rows.nbytes
        if self._pending_rows >= ROW_GROUP_MENTIONS or self._pending_bytes >= _ROW_GROUP_BYTES:
            self._write_row_group()

    def add_metadata(self, key: str, value: str) -> None:
        self._file.add_key_value_metadata({key: value})

    def finish(self) -> None:
        if self._pending:
            self._write_row_group()

    def close(self) -> None:
        self._file.close()

    def _write_row_group(self) -> None:
        rows = pa.concat_tables(self._pending)
        self._pending, self._pending_rows, self._pending_bytes = [], 0, 0
        self._file.write_table(rows)


def read_mentions(data: pa.NativeFile) -> pa.Table:
    return pq.ParquetFile(data, page_checksum_verification=True).read()
