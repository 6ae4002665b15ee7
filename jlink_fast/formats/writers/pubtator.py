"""Mentions and relations as PubTator, with their documents' texts."""

import re

import numpy as np
import pyarrow as pa

from jlink_fast.formats.common.document import Document
from jlink_fast.formats.writers.spans import Related, Span, with_spans
from jlink_fast.formats.writers.writer import Writer

# Tabs, NUL, and characters that some tools read as line ends. Each becomes one space, preserving offsets.
_BREAK = re.compile("[\0\t-\r\x1c-\x1e\x85\u2028\u2029]")


class PubTatorWriter(Writer):
    needs_text = True

    def write(self, documents: pa.RecordBatch, mentions: pa.Table, document_rows: np.ndarray) -> None:
        annotated = with_spans(documents, mentions, document_rows)
        self.stream.write("".join(_format_document(*each) for each in annotated).encode())


def _format_document(document: Document, text: str, spans: list[Span], relations: list[Related]) -> str:
    doc_id = _BREAK.sub(" ", document.doc_id).replace("|", "_").strip() or "_"
    text, title_end = _BREAK.sub(" ", text), document.title_end
    # Readers put one space after the title, so text with no such space must be all title to keep its offsets.
    if title_end is None or text[title_end : title_end + 1] != " ":
        title_end = len(text)
    lines = [f"{doc_id}|t|{text[:title_end]}", f"{doc_id}|a|{text[title_end + 1 :]}"]
    for span in spans:
        names = (_BREAK.sub(" ", name) for name in (span.type, span.pubtator_ids))
        lines.append("\t".join([doc_id, str(span.start), str(span.end), text[span.start : span.end], *names]))
    for each in relations:
        lines.append("\t".join([doc_id, each.relation, *(_BREAK.sub(" ", own) for own in each.pubtator_ids)]))
    return "\n".join(lines) + "\n\n"
