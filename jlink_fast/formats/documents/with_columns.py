"""Files' documents, each with the columns that start its row: a table's own, or a citation's."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, groupby
from typing import IO

import pyarrow as pa

from jlink_fast import schema
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.document import (
    BATCH_CHARACTERS,
    BATCH_DOCUMENTS,
    CITATION,
    RECORDS,
    Document,
    titles_of,
    to_batches,
)
from jlink_fast.formats.common.files import display_name
from jlink_fast.formats.common.values import common_schema, conformed
from jlink_fast.formats.documents.inputs import InputFile, read_documents
from jlink_fast.formats.documents.own_cells import UNNAMED, OwnCells
from jlink_fast.formats.documents.tables import parquet_schema

Part = tuple[pa.RecordBatch, pa.Table]  # documents, and a row for each
_Source = tuple[list[pa.Schema], Iterable[Part]]

_TABLES = ("csv", "tsv", "excel", "jsonl")
_SPOOL_IN_MEMORY = 32_000_000


@contextmanager
def reading_with_columns(
    inputs: Sequence[InputFile], on_read: Callable[[int], None] = lambda count: None
) -> Iterator[tuple[pa.Schema, Iterator[Part]]]:
    """The columns of all inputs together, and the documents with them.

    Only its last row settles a table's columns and types, unless it is Parquet. So such a table is read at
    once, and its rows wait in a temporary file.
    """
    with tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY) as spool:
        sources = [_source(list(files), spool, on_read) for _, files in groupby(inputs, _kind)]
        spool.seek(0)
        columns = common_schema(each for schemas, _ in sources for each in schemas)
        for field in reversed(list(columns)):
            if field.name.startswith(UNNAMED) and field.type == pa.null():  # an empty margin
                columns = columns.remove(columns.get_field_index(field.name))
        yield (
            columns,
            ((documents, conformed(own, columns)) for _, parts in sources for documents, own in parts),
        )


def _kind(file: InputFile) -> object:
    """Files of one kind share their batches."""
    if file.format in ("parquet", None):  # a pipe's format is not known yet
        return file
    return file.format if file.format in _TABLES else "citations"


def _source(files: list[InputFile], spool: IO[bytes], on_read: Callable[[int], None]) -> _Source:
    cells, format, unreported = OwnCells(), files[0].format, list[int]()
    files = [file._replace(own_cells=cells) for file in files]
    if format == "parquet" and files[0].size is not None:
        columns = parquet_schema(files[0].path, display_name(files[0].path))
        return [columns], _table_parts(read_documents(files, on_read), cells)
    if format not in (*_TABLES, "parquet", None):
        return [CITATION], _citation_parts(read_documents(files, on_read))
    documents = read_documents(files, unreported.append)
    first = [each] if (each := next(documents, None)) is not None else []
    if not cells.names and format is None:
        return [CITATION], _citation_parts(chain(first, documents))
    schemas, sizes = list[pa.Schema](), []
    for part in _table_parts(chain(first, documents), cells):
        stored = pickle.dumps(part)
        try:
            sizes.append((spool.write(pa.compress(stored, "zstd")), len(stored), sum(unreported)))
        except OSError as error:
            raise JLinkError(f"{tempfile.gettempdir()}: no room for the table's rows; set TMPDIR") from error
        schemas = [common_schema([*schemas, part[1].schema])]
        unreported.clear()

    def parts() -> Iterator[Part]:
        for packed, unpacked, read in sizes:
            on_read(read)
            yield pickle.loads(pa.decompress(spool.read(packed), unpacked, "zstd"))

    return schemas, parts()


def _citation_parts(documents: Iterable[Document | pa.RecordBatch]) -> Iterator[Part]:
    for records in to_batches(documents, RECORDS.append(schema.PASSAGES)):
        citations = pa.table(records).append_column("title", titles_of(records))
        yield records.select(schema.FULL_TEXTS.names), citations.select(CITATION.names)


def _table_parts(documents: Iterable[Document | pa.RecordBatch], cells: OwnCells) -> Iterator[Part]:
    """The last part may be empty, so that a table without rows still has its columns."""
    pending: list[Document | pa.RecordBatch] = []
    for document in chain(documents, [None]):
        pending += [] if document is None else [document]
        if document is None or len(pending) == BATCH_DOCUMENTS or cells.size >= BATCH_CHARACTERS:
            batches = to_batches(pending, sizes=(BATCH_DOCUMENTS, 2**31))
            yield next(batches, pa.RecordBatch.from_pylist([], schema.DOCUMENTS)), cells.take(len(pending))
            pending = []
