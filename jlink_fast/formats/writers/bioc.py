"""Writing BioC, as XML or JSON. Offsets count characters, as PubTator's do."""

import json
import re
from abc import abstractmethod
from itertools import count
from typing import Any, BinaryIO, ClassVar

import numpy as np
import pyarrow as pa
from lxml import etree

from jlink_fast.formats.common.document import Document
from jlink_fast.formats.writers.spans import Related, Span, with_spans
from jlink_fast.formats.writers.writer import Writer

# XML cannot hold these, even escaped. Replacing each with one space preserves the offsets.
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _BiocWriter(Writer):
    needs_text = True
    opening: ClassVar[bytes]
    separator: ClassVar[bytes]
    closing: ClassVar[bytes]

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self._has_begun = False

    def write(self, documents: pa.RecordBatch, mentions: pa.Table, document_rows: np.ndarray) -> None:
        for each in with_spans(documents, mentions, document_rows):
            before = self.separator if self._has_begun else self.opening
            self.stream.write(before + self._serialise(_document(*each)))
            self._has_begun = True

    def finish(self) -> None:
        self.stream.write(self.closing if self._has_begun else self.opening + self.closing)

    @abstractmethod
    def _serialise(self, document: dict[str, Any]) -> bytes: ...


class BiocJsonWriter(_BiocWriter):
    opening = b'{"source": "jlink-fast", "date": "", "key": "", "infons": {}, "documents": [\n'
    separator = b",\n"
    closing = b"\n]}\n"

    def _serialise(self, document: dict[str, Any]) -> bytes:
        return json.dumps(document).encode()


class BiocXmlWriter(_BiocWriter):
    opening = (
        b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
        b"<collection>\n<source>jlink-fast</source>\n<date/>\n<key/>\n"
    )
    separator = b""
    closing = b"</collection>\n"

    def _serialise(self, document: dict[str, Any]) -> bytes:
        root = etree.Element("document")
        _add(root, "id", document["id"])
        _add_infons(root, document)
        for passage in document["passages"]:
            parent = _add_infons(_add(root, "passage"), passage)
            _add(parent, "offset", str(passage["offset"]))
            _add(parent, "text", passage["text"])
            for annotation in passage["annotations"]:
                element = _add_infons(_add(parent, "annotation", id=annotation["id"]), annotation)
                _add(element, "location", **{key: str(n) for key, n in annotation["locations"][0].items()})
                _add(element, "text", annotation["text"])
        for relation in document["relations"]:
            _add_infons(_add(root, "relation", id=relation["id"]), relation)
        return etree.tostring(root, encoding="utf-8", pretty_print=True)


def _add(parent: Any, tag: str, text: str | None = None, /, **attributes: str) -> Any:
    element = etree.SubElement(parent, tag, attributes)
    element.text = text and _NOT_IN_XML.sub(" ", text)
    return element


def _add_infons(element: Any, node: dict[str, Any]) -> Any:
    for key, value in node["infons"].items():
        _add(element, "infon", value, key=key)
    return element


def _document(document: Document, text: str, spans: list[Span], relations: list[Related]) -> dict[str, Any]:
    numbers = count(1)
    passages = [
        {
            "infons": {"type": kind},
            "offset": start,
            "text": text[start:end],
            "sentences": [],
            "annotations": [_annotation(next(numbers), s, text) for s in spans if start <= s.start < end],
            "relations": [],
        }
        for kind, start, end in _passages(text, document.title_end, spans)
    ]
    infons = {} if document.version is None else {"pmid_version": str(document.version)}
    related = [_relation(number, each) for number, each in enumerate(relations, 1)]
    return {
        "id": document.doc_id,
        "infons": infons,
        "passages": passages,
        "annotations": [],
        "relations": related,
    }


def _relation(number: int, related: Related) -> dict[str, Any]:
    """As BioRED has them: between concepts, which the infons name, and not between annotations."""
    subject, other = related.pubtator_ids
    infons = {"type": related.relation, "entity1": subject, "entity2": other, "score": f"{related.score:.4f}"}
    return {"id": f"R{number}", "infons": infons, "nodes": []}


def _passages(text: str, title_end: int | None, spans: list[Span]) -> list[tuple[str, int, int]]:
    if title_end in (0, len(text)):
        return [("title" if title_end else "abstract", 0, len(text))]
    # Readers put a space between passages, and an annotation must lie within one.
    if (
        title_end is not None
        and text[title_end:-1].startswith(" ")
        and not any(span.start <= title_end < span.end for span in spans)
    ):
        return [("title", 0, title_end), ("abstract", title_end + 1, len(text))]
    return [("text", 0, len(text))]


def _annotation(number: int, span: Span, text: str) -> dict[str, Any]:
    score = min(link.score for link in span.links)
    return {
        "id": str(number),
        "infons": {"type": span.type, "identifier": span.pubtator_ids, "score": f"{score:.4f}"},
        "text": text[span.start : span.end],
        "locations": [{"offset": span.start, "length": span.end - span.start}],
    }
