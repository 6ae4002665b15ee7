"""What every reader yields, and how it becomes Arrow."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema

BATCH_DOCUMENTS = 1000
BATCH_CHARACTERS = 4_000_000

_YEAR = re.compile("[0-9]{4}")
_DOI = re.compile(r"\b10\.[0-9]{4,9}/\S+")

# What names a citation in a row for each document.
CITATION = pa.schema(
    {
        "doc_id": pa.string(),
        "title": pa.string(),
        "year": pa.int16(),
        "journal": pa.string(),
        "doi": pa.string(),
    }
)
# The documents' columns, plus those that annotation does not need.
RECORDS = pa.schema(
    [*schema.DOCUMENTS, *map(CITATION.field, ("year", "journal", "doi")), ("deleted", pa.bool_())]
)


class Document(NamedTuple):
    """One row of `RECORDS`, and its `schema.PASSAGES`. A deletion has no text."""

    doc_id: str
    version: int | None
    text: str | None
    title_end: int | None = None
    labels: tuple[tuple[int, int], ...] = ()
    year: int | None = None
    journal: str | None = None
    doi: str | None = None
    deleted: bool = False
    passages: tuple[tuple[int, str | None], ...] | None = None


class BadRecord(NamedTuple):
    """A fault that leaves the rest of its file readable."""

    message: str


# A batch holds a run of sound documents as `RECORDS`, none of which is a deletion.
Record: TypeAlias = Document | BadRecord | pa.RecordBatch


def citation_text(
    title: str, sections: Iterable[tuple[str, str]]
) -> tuple[str, int, tuple[tuple[int, int], ...]]:
    """From a title and an abstract's labels and texts: the text, its title's end, and its labels' spans."""
    parts, labels = [title] if title else [], []
    start = len(title) + len(parts)
    for label, body in sections:
        if body:
            if label and label != "UNLABELLED":
                labels.append((start, start + len(label) + 1))
                body = f"{label}: {body}"
            parts.append(body)
            start += len(body) + 1
    return " ".join(parts), len(title), tuple(labels)


def year_in(date: str) -> int | None:
    """The first year in a date such as "1998 Dec-1999 Jan"."""
    year = _YEAR.search(date)
    return int(year[0]) if year else None


def doi_in(text: str) -> str | None:
    """The first DOI in a text such as "https://doi.org/10.1000/a" or "doi: 10.1000/a."."""
    doi = _DOI.search(text)
    return doi[0].removesuffix(".") if doi else None


def titles_of(documents: pa.RecordBatch | pa.Table) -> pa.Array:
    """Null where the format has no title."""
    ends = documents["title_end"].to_pylist()
    # Only the openings become Python's strings.
    openings = pc.utf8_slice_codeunits(documents["text"], 0, max(filter(None, ends), default=0)).to_pylist()
    titles = (text[:end] if text and end else None for text, end in zip(openings, ends, strict=True))
    return pa.array(titles, pa.string())


def to_batches(
    records: Iterable[Document | pa.RecordBatch],
    columns: pa.Schema = schema.DOCUMENTS,
    sizes: tuple[int, int] | None = None,
) -> Iterator[pa.RecordBatch]:
    """A batch ends with the document that brings it to either of `sizes`, in documents and in characters."""
    most_documents, most_characters = sizes or (BATCH_DOCUMENTS, BATCH_CHARACTERS)
    pending: list[Document | pa.RecordBatch] = []
    count = characters = 0
    for record in records:
        rest: Any = record
        while rest is not None:
            if isinstance(rest, Document):
                piece, rest, documents, length = rest, None, 1, len(rest.text or "")
            else:
                piece, length = _first_rows(rest, most_documents - count, most_characters - characters)
                documents, rest = len(piece), rest[len(piece) :] if len(piece) < len(rest) else None
            pending.append(piece)
            count, characters = count + documents, characters + length
            if count == most_documents or characters >= most_characters:
                yield _to_batch(pending, columns)
                pending, count, characters = [], 0, 0
    if pending:
        yield _to_batch(pending, columns)


def _first_rows(run: pa.RecordBatch, documents: int, characters: int) -> tuple[pa.RecordBatch, int]:
    """The rows up to the one that reaches either number, and their characters."""
    ends = pc.utf8_length(run["text"][:documents]).to_numpy().cumsum()
    count = min(int(ends.searchsorted(characters)) + 1, len(ends))
    return run[:count], int(ends[count - 1])


def _to_batch(pieces: list[Document | pa.RecordBatch], columns: pa.Schema) -> pa.RecordBatch:
    parts = []
    for are_documents, own in groupby(pieces, lambda piece: isinstance(piece, Document)):
        if are_documents:
            values = dict(zip(Document._fields, zip(*own, strict=True), strict=True))
            parts.append(pa.record_batch([values[name] for name in columns.names], schema=columns))
        else:
            parts += (_with_columns(run, columns) for run in own)
    return parts[0] if len(parts) == 1 else pa.Table.from_batches(parts).combine_chunks().to_batches()[0]


def _with_columns(run: pa.RecordBatch, columns: pa.Schema) -> pa.RecordBatch:
    arrays = [
        run[each.name] if each.name in RECORDS.names else pa.nulls(len(run), each.type) for each in columns
    ]
    return pa.RecordBatch.from_arrays(arrays, schema=columns)
