"""Writing the tables that a Python caller holds."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.errors import UsageError
from jlink_fast.formats.common.document import BATCH_DOCUMENTS
from jlink_fast.formats.common.files import StrPath
from jlink_fast.formats.common.related import with_relations
from jlink_fast.formats.documents.frames import Chooser, is_table, tables_of
from jlink_fast.formats.documents.in_memory import batches_of
from jlink_fast.formats.outputs import choose_writer, open_table_writer, open_writer

Batches: TypeAlias = pa.Table | pa.RecordBatch | Iterable[pa.RecordBatch]


def write(
    mentions: Batches,
    out: StrPath | None = None,
    *,
    format: str | None = None,
    documents: Any = None,
    relations: Batches | None = None,
) -> None:
    """Writes mentions, or any other table or DataFrame, to a file or to standard output.

    `format` is "parquet", "jsonl", "tsv", "csv", "xlsx", "pubtator", "bioc.xml", "bioc.json" or "html";
    without it, the file's ending decides. The first five hold any table, and of mentions the ten columns
    and those that `load` added. The last four hold mentions with their texts, so they need the `documents`
    that were annotated, in any form that `pipe` takes, and are put together in memory. They hold those
    documents' `relations` too, if these are given.

    >>> from pathlib import Path
    >>> documents = [("d1", "He has asthma.")]
    >>> jlink_fast.write(jlink_fast.load().pipe(documents), "mentions.pubtator", documents=documents)
    >>> Path("mentions.pubtator").read_text().split()[-5:]
    ['7', '13', 'asthma', 'Disease', 'MESH:D001249']
    """
    needs_documents = choose_writer(out, format).needs_text
    if needs_documents and documents is None:
        raise UsageError("this format holds the texts; pass documents=jlink_fast.read(...)")
    if needs_documents:
        with open_writer(out, format) as writer:
            writer.write(*paired(mentions, documents, relations))
        return
    if relations is not None:
        raise UsageError("a table holds either mentions or relations; write each to a file of its own")
    tables = _tables(mentions, _wanted)
    first = next(tables, schema.MENTIONS.empty_table())
    if _are_mentions(first.column_names):
        columns = schema.mentions_with(first.column_names)
        with open_writer(out, format, columns=columns) as writer:
            for table in chain([first], tables):
                writer.write(schema.DOCUMENTS.empty_table(), _cast(table, columns), np.empty(0, np.int64))
    else:
        with open_table_writer(out, format, first.schema) as table_writer:
            for table in chain([first], tables):
                table = _cast(table, first.schema)
                for start in range(0, len(table), BATCH_DOCUMENTS):
                    table_writer.write_rows(table.slice(start, BATCH_DOCUMENTS))


def _are_mentions(headings: list[str]) -> bool:
    return set(schema.MENTIONS.names) <= set(headings)


def _wanted(headings: list[str]) -> list[str]:
    return schema.mentions_with(dict.fromkeys(headings)).names if _are_mentions(headings) else headings


def paired(
    mentions: Batches, documents: Any, relations: Batches | None = None
) -> tuple[pa.Table, pa.Table, np.ndarray]:
    """The documents, the mentions and each mention's document, as a `Writer` takes them."""
    tables = list(_tables(mentions, _wanted))
    columns = schema.mentions_with(tables[0].column_names if tables else ())
    all_mentions = pa.concat_tables([columns.empty_table(), *(_cast(table, columns) for table in tables)])
    batches = [schema.DOCUMENTS.empty_table(), *map(pa.table, batches_of(documents))]
    all_documents = pa.concat_tables(batches, promote_options="permissive")  # some may have passages
    rows, texts = _document_rows(all_documents, all_mentions), all_documents["text"].to_pylist()
    columns = (all_mentions[name].to_pylist() for name in ("doc_id", "start_char", "end_char", "text"))
    for row, doc_id, start, end, text in zip(rows.tolist(), *columns, strict=True):
        if (texts[row] or "")[start:end] != text:
            raise UsageError(
                f"document {doc_id} does not have {text!r} at {start}; pass the documents that were annotated"
            )
    if relations is not None:
        given = (_cast(table, schema.RELATIONS) for table in _tables(relations, list))
        related = pa.concat_tables([schema.RELATIONS.empty_table(), *given])
        all_documents = with_relations(all_documents, related, _document_rows(all_documents, related))
    return all_documents, all_mentions, rows


def _tables(batches: Batches, choose: Chooser) -> Iterator[pa.Table]:
    for batch in batches if isinstance(batches, Iterable) and not is_table(batches) else [batches]:
        if not is_table(batch):
            raise UsageError(
                f"a {type(batch).__name__} is no table; pass an Arrow table, its batches or a DataFrame"
            )
        yield from tables_of(batch, choose)


def _cast(table: pa.Table, expected: pa.Schema) -> pa.Table:
    try:
        return table.select(expected.names).cast(expected)
    except (KeyError, pa.ArrowException) as error:
        raise UsageError(
            f"the rows must be an Arrow table or batches with {', '.join(expected.names)}"
        ) from error


def _document_rows(documents: pa.Table, mentions: pa.Table) -> np.ndarray:
    row_of_key: dict[tuple[str, int | None], int] = {}
    for row, key in enumerate(_keys(documents)):
        if row_of_key.setdefault(key, row) != row:
            raise UsageError(f"document {key[0]} occurs twice; give each document its own id")
    try:
        return np.array([row_of_key[key] for key in _keys(mentions)], np.int64)
    except KeyError as error:
        raise UsageError(
            f"document {error.args[0][0]} has mentions but no text; add it to documents"
        ) from None


def _keys(table: pa.Table) -> Iterable[tuple[str, int | None]]:
    return zip(table["doc_id"].to_pylist(), table["version"].to_pylist(), strict=True)
