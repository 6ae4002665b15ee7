"""Putting the page together."""

import base64
import hashlib
import logging
import shutil
from importlib.resources import files
from string import Template
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.formats.report.article import article_html
from jlink_fast.formats.report.concepts import ConceptTable
from jlink_fast.formats.writers.spans import with_spans
from jlink_fast.formats.writers.writer import Writer

logger = logging.getLogger(__name__)

_MANY_DOCUMENTS = 5000
_BYTES_IN_MEMORY = 32_000_000
_SCRIPTS = (
    "choosing.js",
    "search.js",
    "card.js",
    "keyboard.js",
    "relations.js",
)  # joined into one, so they share their names


class ReportWriter(Writer):
    needs_text = True
    shown_columns = ("negated",)

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        # Articles are buffered, because keyboards and screen readers need the table of concepts first.
        self._articles = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._concepts = ConceptTable()
        self._document_count = self._mention_count = 0

    def write(self, documents: pa.RecordBatch, mentions: pa.Table, document_rows: np.ndarray) -> None:
        has_passages = schema.PASSAGES.name in documents.column_names
        passages = documents[schema.PASSAGES.name].to_pylist() if has_passages else [None] * len(documents)
        annotated = zip(with_spans(documents, mentions, document_rows), passages, strict=True)
        for number, (each, own) in enumerate(annotated, self._document_count):
            sections = {passage["start_char"]: passage["section"] for passage in own or ()}
            self._articles.write(article_html(*each, sections, self._concepts, number).encode())
        if self._document_count <= _MANY_DOCUMENTS < self._document_count + len(documents):
            logger.warning(
                "a report of over %d documents opens slowly; a table suits so many", _MANY_DOCUMENTS
            )
        self._document_count += len(documents)
        self._mention_count += len(mentions)

    def finish(self) -> None:
        style, script = _resource("page.css"), "\n".join(['"use strict";', *map(_resource, _SCRIPTS)])
        counts = {
            "document": self._document_count,
            "mention": self._mention_count,
            "concept": self._concepts.linked_count,
        }
        values = {
            "style": style,
            "script": script,
            "style_hash": _hash(style),
            "script_hash": _hash(script),
            "summary": ", ".join(f"{n:,} {noun}{'' if n == 1 else 's'}" for noun, n in counts.items()),
            "concepts": "".join(self._concepts.rows()),
        }
        before, after = (
            Template(half).substitute(values) for half in _resource("page.html").split("$articles")
        )
        self.stream.write(before.encode())
        self._articles.seek(0)
        shutil.copyfileobj(self._articles, self.stream)
        self.stream.write(after.encode())

    def close(self) -> None:
        self._articles.close()


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    """The hash by which the page's Content Security Policy allows exactly this script or style."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
