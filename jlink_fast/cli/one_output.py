"""`jlink-fast annotate` into one file, or to standard output."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.cli.messages import counted
from jlink_fast.cli.progress import ProgressDisplay
from jlink_fast.formats.common.related import relations_of
from jlink_fast.formats.documents.inputs import InputFile, read_inputs
from jlink_fast.formats.documents.read_ahead import reading_ahead
from jlink_fast.formats.writers.writer import TableWriter, Writer

Item = TypeVar("Item")


class Run:
    def __init__(
        self,
        inputs: list[InputFile],
        load: Callable[[], Any],
        threads: int,
        display: ProgressDisplay,
        relations: bool,
    ):
        self._inputs, self._load, self._threads, self._display = inputs, load, threads, display
        sizes = [file.size for file in inputs if file.size is not None]
        self._total_bytes = sum(sizes) if len(sizes) == len(inputs) else None
        self._bytes_read = self._documents = self._mentions = 0
        self._relations = 0 if relations else None
        self._started = time.monotonic()

    def write_mentions(self, writer: Writer) -> None:
        with self._ahead(read_inputs(self._inputs, self._count_bytes)) as batches:
            annotator = self._load()
            with self._display:
                for result in self._results(annotator, batches):
                    writer.write(*result)

    def write_relations(self, writer: TableWriter) -> None:
        with self._ahead(read_inputs(self._inputs, self._count_bytes)) as batches:
            annotator = self._load()
            with self._display:
                for documents, _, _ in self._results(annotator, batches):
                    writer.write_rows(relations_of(documents)[0])

    def write_documents(
        self, open_writer: Callable[[pa.Schema], AbstractContextManager[TableWriter]]
    ) -> None:
        from jlink_fast.annotator import types_of
        from jlink_fast.formats.documents.with_columns import reading_with_columns
        from jlink_fast.formats.per_document import columns_with_concepts, rows_of_parts

        annotator = self._load()
        types = types_of(annotator)
        with (
            reading_with_columns(self._inputs, self._count_bytes) as (own, read),
            open_writer(columns_with_concepts(own, types)) as writer,
            self._ahead(read) as parts,
            self._display,
        ):
            for rows in rows_of_parts(parts, lambda batches: self._results(annotator, batches), types):
                writer.write_rows(rows)

    def summary(self) -> str:
        found = f"{counted(self._mentions, 'mention')} in {counted(self._documents, 'document')}"
        if self._relations is not None:
            found = f"{counted(self._relations, 'relation')} among {found}"
        return f"{found} ({time.monotonic() - self._started:.1f} s)"

    def _ahead(self, read: Iterator[Item]) -> AbstractContextManager[Iterator[Item]]:
        # Imported before the reader's thread starts, as two threads must not import Numba at once.
        import jlink_fast.annotator  # noqa: F401

        return (
            reading_ahead(read) if self._threads > 1 and self._total_bytes is not None else nullcontext(read)
        )

    def _count_bytes(self, count: int) -> None:
        self._bytes_read += count

    def _results(
        self, annotator: Any, batches: Iterable[pa.RecordBatch]
    ) -> Iterator[tuple[pa.RecordBatch, pa.Table, np.ndarray]]:
        from jlink_fast.annotator import annotate_batches

        self._display.show("Annotating", 0, self._total_bytes)
        results = annotate_batches(annotator, batches, self._threads, self._relations is not None)
        for documents, mentions, document_rows in results:
            yield documents, mentions, document_rows
            self._documents += len(documents)
            self._mentions += len(mentions)
            if self._relations is not None:
                self._relations += len(documents[schema.RELATED.name].flatten())
            rate = self._documents / max(time.monotonic() - self._started, 1e-3)
            detail = f"{counted(self._documents, 'document')}, {rate:,.0f}/s"
            self._display.show("Annotating", self._bytes_read, self._total_bytes, detail)
