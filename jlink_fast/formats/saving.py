"""Writing mentions that a Python caller holds."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.errors import UsageError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.formats.documents.in_memory import batches_of, columns_of
from jlink_fast.formats.outputs import choose_writer, open_writer

Batches: TypeAlias = pa.Table | pa.RecordBatch | Iterable[pa.RecordBatch]


def write(
    mentions: Batches,
    out: StrPath | None = None,
    *,
    format: str | None = None,
    documents: Any = None,
) -> None:
    """Writes the result of `annotate` or `pipe` to a file, or to standard output.

    `format` is "parquet", "jsonl", "tsv", "csv", "xlsx", "pubtator", "bioc.xml", "bioc.json" or "html";
    without it, the file's ending decides. The first five also hold the columns that `load` added. The last
    four hold the texts, so they need the `documents` that were annotated, in any form that `pipe` takes, and
    are put together in memory.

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
            writer.write(*paired(mentions, documents))
        return
    mentions, columns = _with_columns(mentions)
    with open_writer(out, format, columns=columns) as writer:
        for table in _tables(mentions, columns, "mentions"):
            writer.write(schema.DOCUMENTS.empty_table(), table, np.empty(0, np.int64))


def _with_columns(mentions: Batches) -> tuple[Batches, pa.Schema]:
    """The mentions again, and which of our columns they have. Of a stream, the first batch tells."""
    sample: Any = mentions
    if not hasattr(mentions, "columns"):
        rest = iter(mentions)
        first = list(islice(rest, 1))
        mentions, sample = chain(first, rest), first[0] if first else None
    names = sample.column_names if hasattr(sample, "column_names") else getattr(sample, "columns", ())
    return mentions, schema.mentions_with(dict.fromkeys(names))


def paired(mentions: Batches, documents: Any) -> tuple[pa.Table, pa.Table, np.ndarray]:
    """The documents, the mentions and each mention's document, as a `Writer` takes them."""
    all_mentions = pa.concat_tables(_tables(mentions, schema.MENTIONS, "mentions"))
    batches = [schema.DOCUMENTS.empty_table(), *map(pa.table, batches_of(documents))]
    all_documents = pa.concat_tables(batches, promote_options="permissive")  # some may have passages
    rows, texts = _document_rows(all_documents, all_mentions), all_documents["text"].to_pylist()
    columns = (all_mentions[name].to_pylist() for name in ("doc_id", "start_char", "end_char", "text"))
    for row, doc_id, start, end, text in zip(rows.tolist(), *columns, strict=True):
        if (texts[row] or "")[start:end] != text:
            raise UsageError(
                f"document {doc_id} does not have {text!r} at {start}; pass the documents that were annotated"
            )
    return all_documents, all_mentions, rows


def _tables(batches: Batches, expected: pa.Schema, what: str) -> Iterable[pa.Table]:
    yield expected.empty_table()  # so that there is always something to concatenate
    if hasattr(batches, "columns"):  # also a pandas or Polars DataFrame
        batches = pa.table(columns_of(batches, expected.names))
    for batch in [batches] if isinstance(batches, pa.Table) else batches:
        if not set(expected.names) <= set(getattr(batch, "column_names", ())):
            raise UsageError(f"{what} must be an Arrow table or batches with {', '.join(expected.names)}")
        yield pa.table(batch).select(expected.names).cast(expected)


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
