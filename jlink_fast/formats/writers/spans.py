"""Mentions grouped by document and span, for the formats that hold the text."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.formats.common.document import Document
from jlink_fast.formats.common.identifiers import NO_CONCEPT, to_pubtator_id


class Link(NamedTuple):
    concept_id: str | None
    concept_name: str | None
    taxon_id: int | None
    score: float
    negated: bool | None


class Related(NamedTuple):
    subject_id: str
    subject_name: str | None
    subject_type: str
    relation: str
    object_id: str
    object_name: str | None
    object_type: str
    score: float
    start_char: int
    end_char: int

    @property
    def pubtator_ids(self) -> tuple[str, str]:
        sides = (self.subject_id, self.subject_type), (self.object_id, self.object_type)
        subject, other = (to_pubtator_id(*side).replace("|", "_") for side in sides)
        return subject, other


class Span(NamedTuple):
    start: int
    end: int
    type: str
    links: list[Link]  # one for each row

    @property
    def pubtator_ids(self) -> str:
        ids = (
            to_pubtator_id(link.concept_id, self.type) for link in self.links if link.concept_id is not None
        )
        return "|".join(each.replace("|", "_") for each in ids) or NO_CONCEPT


def with_spans(
    documents: pa.RecordBatch, mentions: pa.Table, document_rows: np.ndarray
) -> Iterator[tuple[Document, str, list[Span], list[Related]]]:
    """Each document, its text (empty where it is null), its spans, and the relations between those."""
    spans: list[dict[tuple[int, int, str], list[Link]]] = [{} for _ in range(len(documents))]
    columns = (
        mentions[name].to_pylist() if name in mentions.column_names else [None] * len(mentions)
        for name in ("start_char", "end_char", "type", *Link._fields)
    )
    for row, start, end, entity_type, *link in zip(document_rows.tolist(), *columns, strict=True):
        spans[row].setdefault((start, end, entity_type), []).append(Link(*link))
    columns = (documents[name].to_pylist() for name in ("doc_id", "version", "text", "title_end"))
    has_relations = schema.RELATED.name in documents.column_names
    relations = documents[schema.RELATED.name].to_pylist() if has_relations else [()] * len(documents)
    for document, own, rows in zip(map(Document, *columns), spans, relations, strict=True):
        shown = {link.concept_id for links in own.values() for link in links} if rows else set()
        related = [
            Related(*map(row.get, Related._fields))
            for row in rows
            if {row["subject_id"], row["object_id"]} <= shown
        ]
        yield document, document.text or "", [Span(*key, links) for key, links in own.items()], related
