"""Mentions grouped by document and span, for the formats that hold the text."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.formats.common.document import Document
from jlink_fast.formats.common.identifiers import NO_CONCEPT, to_pubtator_id


class Link(NamedTuple):
    concept_id: str | None
    concept_name: str | None
    taxon_id: int | None
    score: float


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
) -> Iterator[tuple[Document, str, list[Span]]]:
    """Each document, its text (empty where it is null) and its spans."""
    spans: list[dict[tuple[int, int, str], list[Link]]] = [{} for _ in range(len(documents))]
    columns = (mentions[name].to_pylist() for name in ("start_char", "end_char", "type", *Link._fields))
    for row, start, end, entity_type, *link in zip(document_rows.tolist(), *columns, strict=True):
        spans[row].setdefault((start, end, entity_type), []).append(Link(*link))
    columns = (documents[name].to_pylist() for name in ("doc_id", "version", "text", "title_end"))
    for document, own in zip(map(Document, *columns), spans, strict=True):
        yield document, document.text or "", [Span(*key, links) for key, links in own.items()]
