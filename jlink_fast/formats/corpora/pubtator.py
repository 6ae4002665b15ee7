"""PubTator: a title line, an abstract line, then a tab-separated row for each annotation."""

import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.document import Document
from jlink_fast.formats.common.files import filled_lines
from jlink_fast.formats.common.identifiers import parse_concept_ids
from jlink_fast.formats.corpora.misplaced import report_misplaced
from jlink_fast.formats.corpora.relations import resolve_relations

_TEXT_LINE = re.compile(r"\s*+([^|\t]++)\|([ta])\|(.*)", re.DOTALL)
_OFFSET = re.compile(r"\d{1,10}")


class _Record(NamedTuple):
    doc_id: str
    text: str
    title_end: int
    rows: list[tuple[int, str]]  # annotation and relation lines, with their numbers


def read_records(stream: BinaryIO, name: str) -> Iterator[Document]:
    return (Document(doc_id, None, text, title_end) for doc_id, text, title_end, _ in _records(stream, name))


def parse_corpus(stream: BinaryIO, name: str) -> list[AnnotatedDocument]:
    corpus = []
    misplaced = []
    for doc_id, text, _, rows in _records(stream, name):
        annotations, listed, subjects = [], [], []
        for number, row in rows:
            columns = [column.strip() for column in row.rstrip().split("\t")]
            if len(columns) == 4 and columns[3].startswith("Subject:"):  # a direction, in BioCreative VIII
                subject = columns[3].removeprefix("Subject:")
                subjects.append((subject, columns[2] if subject == columns[1] else columns[1]))
                continue
            if len(columns) in (4, 5) and columns[1][:1].isalpha():
                listed.append((columns[2], columns[1], columns[3]))
                continue
            annotation = _annotation(columns, len(text), f"{name}, line {number}")
            if text[annotation.start_char : annotation.end_char].split() != columns[3].split():
                misplaced.append(f"{name}, line {number}")
            annotations.append(annotation)
        relations = resolve_relations(listed, annotations, subjects)
        corpus.append(AnnotatedDocument(doc_id, text, tuple(annotations), relations))
    report_misplaced(misplaced, corpus, "from 0 over title, one space, abstract")
    return corpus


def _records(stream: BinaryIO, name: str) -> Iterator[_Record]:
    lines = filled_lines(stream, name)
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
            size += limits.cost_of_line(line)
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
