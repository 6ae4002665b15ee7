"""What every reader yields, and how it becomes Arrow."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from jlink_fast import schema

BATCH_DOCUMENTS = 1000
BATCH_CHARACTERS = 4_000_000


class Document(NamedTuple):
    """One row of `schema.DOCUMENTS`."""

    doc_id: str
    version: int | None
    text: str
    title_end: int | None = None
    labels: tuple[tuple[int, int], ...] = ()


def to_batches(documents: Iterable[Document]) -> Iterator[pa.RecordBatch]:
    pending: list[Document] = []
    characters = 0
    for document in documents:
        pending.append(document)
        characters += len(document.text)
        if len(pending) == BATCH_DOCUMENTS or characters >= BATCH_CHARACTERS:
            yield _to_batch(pending)
            pending, characters = [], 0
    if pending:
        yield _to_batch(pending)


def _to_batch(documents: list[Document]) -> pa.RecordBatch:
    return pa.record_batch(list(zip(*documents, strict=True)), schema=schema.DOCUMENTS)
