"""PubTator: a title line, an abstract line, then a tab-separated row for each annotation."""

import logging
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.errors import JLinkError
from jlink_fast.formats import limits
from jlink_fast.formats.document import Document
from jlink_fast.formats.files import StrPath, display_name, numbered_lines, open_input
from jlink_fast.formats.identifiers import NO_CONCEPT, parse_concept_ids, to_pubtator_id
from jlink_fast.formats.writer import Writer

logger = logging.getLogger(__name__)

_TEXT_LINE = re.compile(r"\s*+([^|\t]++)\|([ta])\|(.*)", re.DOTALL)
# A tab, and whatever some tool takes for the end of a line. One space for each keeps the offsets.
_BREAK = re.compile("[\t-\r\x1c-\x1e\x85\u2028\u2029]")
_OFFSET = re.compile(r"\d{1,10}")
_LEAST_ROW_SIZE = 32  # a shorter line costs no less


class _Record(NamedTuple):
    doc_id: str
    text: str
    title_end: int
    rows: list[tuple[int, str]]  # annotation and relation lines, with their numbers


def read_documents(stream: BinaryIO, name: str) -> Iterator[Document]:
    return (Document(doc_id, None, text, title_end) for doc_id, text, title_end, _ in _records(stream, name))


def read_corpus(path: StrPath) -> list[AnnotatedDocument]:
    """The documents of a PubTator file with their annotations, ids as CURIEs. Relations are left out."""
    with open_input(path) as stream:
        return parse_corpus(stream, display_name(path))


def parse_corpus(stream: BinaryIO, name: str) -> list[AnnotatedDocument]:
    corpus = []
    misplaced_lines = []
    for doc_id, text, _, rows in _records(stream, name):
        annotations = []
        for number, row in rows:
            columns = [column.strip() for column in row.rstrip().split("\t")]
            if _is_relation(columns):
                continue
            annotation = _annotation(columns, len(text), f"{name}, line {number}")
            if text[annotation.start_char : annotation.end_char].split() != columns[3].split():
                misplaced_lines.append(number)
            annotations.append(annotation)
        corpus.append(AnnotatedDocument(doc_id, text, tuple(annotations)))
    if misplaced_lines:
        total = sum(len(document.annotations) for document in corpus)
        finding = (
            f"{name}, line {misplaced_lines[0]}: the text differs from what the offsets mark "
            f"in {len(misplaced_lines):,} of {total:,} annotations"
        )
        if 2 * len(misplaced_lines) > total:
            raise JLinkError(
                f"{finding}; offsets must count characters from 0 over title, one space, abstract"
            )
        logger.warning("%s; the offsets are used", finding)
    return corpus


def _filled_lines(stream: BinaryIO, name: str) -> Iterator[tuple[int, str]]:
    blank_size = 0
    for number, line in numbered_lines(stream, name):
        if line.strip():
            blank_size = 0
            yield number, line
        elif (blank_size := blank_size + max(len(line), _LEAST_ROW_SIZE)) > limits.RECORD_BYTES:
            raise limits.over_limit(f"{name}, line {number}", "a run of blank lines", limits.RECORD_BYTES)


def _records(stream: BinaryIO, name: str) -> Iterator[_Record]:
    lines = _filled_lines(stream, name)
    record, size = None, 0
    for number, line in lines:
        title = _TEXT_LINE.fullmatch(line)
        if title and title[2] == "t":
            if record:
                yield record
            doc_id = title[1].strip()
            abstract = _TEXT_LINE.fullmatch(next(lines, (0, ""))[1])
            if not abstract or (abstract[1].strip(), abstract[2]) != (doc_id, "a"):
                raise JLinkError(
                    f"{name}, line {number}: no '{doc_id}|a|' line follows this title; "
                    "add it, even if it is empty, or copy the file again if it is cut short"
                )
            text = f"{title[3]} {abstract[3]}" if abstract[3] else title[3]
            record = _Record(doc_id, text, len(title[3]), [])
            size = len(text)
        elif record is None:
            raise JLinkError(f"{name}, line {number}: not PubTator; the file must start with 'ID|t|title'")
        elif line.partition("\t")[0].strip() == record.doc_id:
            record.rows.append((number, line))
            size += max(len(line), _LEAST_ROW_SIZE)
            if size > limits.RECORD_BYTES:
                raise limits.over_limit(f"{name}, line {number}", "the record", limits.RECORD_BYTES)
        else:
            raise JLinkError(
                f"{name}, line {number}: expected 'ID|t|title' or a tab-separated annotation of document "
                f"{record.doc_id}; keep each abstract on one line, with its annotations below it"
            )
    if record is None:
        raise JLinkError(f"{name}: the file is empty; give a PubTator file with at least one document")
    yield record


def _is_relation(columns: list[str]) -> bool:
    return len(columns) in (4, 5) and columns[1][:1].isalpha()


def _annotation(columns: list[str], text_length: int, place: str) -> Annotation:
    if len(columns) < 5 or not (all(map(_OFFSET.fullmatch, columns[1:3])) and columns[4]):
        raise JLinkError(
            f"{place}: malformed annotation; write ID, start, end, text, type and concept, with tabs"
        )
    start, end, entity_type = int(columns[1]), int(columns[2]), columns[4]
    if not start < end <= text_length:
        raise JLinkError(
            f"{place}: offsets {start} to {end} are no span of the document's {text_length} characters; "
            "they must count characters from 0 over title, one space, abstract"
        )
    return Annotation(start, end, entity_type, parse_concept_ids("".join(columns[5:6]), entity_type))


class PubTatorWriter(Writer):
    needs_text = True

    def write(self, documents: pa.RecordBatch, mentions: pa.Table, document_rows: np.ndarray) -> None:
        spans: list[dict[tuple[int, int, str], list[str]]] = [{} for _ in range(len(documents))]
        columns = (mentions[name].to_pylist() for name in ("start_char", "end_char", "type", "concept_id"))
        for row, start, end, entity_type, concept_id in zip(document_rows.tolist(), *columns, strict=True):
            concept_ids = spans[row].setdefault((start, end, entity_type), [])
            if concept_id is not None:
                concept_ids.append(to_pubtator_id(concept_id))
        columns = (documents[name].to_pylist() for name in ("doc_id", "text", "title_end"))
        self.stream.write("".join(map(_format_document, *columns, spans)).encode())


def _format_document(
    doc_id: str, text: str | None, title_end: int | None, spans: dict[tuple[int, int, str], list[str]]
) -> str:
    doc_id = _BREAK.sub(" ", doc_id).replace("|", "_")
    text = _BREAK.sub(" ", text or "")
    # Readers put one space after the title, so text with no such space must be all title to keep its offsets.
    if title_end is None or text[title_end : title_end + 1] != " ":
        title_end = len(text)
    lines = [f"{doc_id}|t|{text[:title_end]}", f"{doc_id}|a|{text[title_end + 1 :]}"]
    lines += (
        f"{doc_id}\t{start}\t{end}\t{text[start:end]}\t{entity_type}\t{'|'.join(concept_ids) or NO_CONCEPT}"
        for (start, end, entity_type), concept_ids in spans.items()
    )
    return "\n".join(lines) + "\n\n"
