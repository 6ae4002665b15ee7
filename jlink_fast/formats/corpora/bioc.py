"""Reading BioC. XML is first put into the shape of BioC JSON, so that both have one meaning."""

import codecs
import io
import logging
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.cells import heading_key
from jlink_fast.formats.common.document import BadRecord, Document, Record, doi_in, year_in
from jlink_fast.formats.common.identifiers import parse_concept_ids
from jlink_fast.formats.common.json_objects import Placed, read_objects
from jlink_fast.formats.common.sections import ABSTRACT, TITLE, section_of_passage
from jlink_fast.formats.common.xml_records import XmlRecords, name_of
from jlink_fast.formats.corpora.misplaced import report_misplaced
from jlink_fast.formats.corpora.relations import resolve_relations

logger = logging.getLogger(__name__)

_AFTER_JOURNAL = re.compile("[.;] (?=[12][0-9]{3})")
_COLLECTION_NOTES = ("source", "date", "key", "infon", "version")
_TITLE_TYPES = ("title", "front")
# Corpora use different names for this infon. They are in the form that `heading_key` gives.
_CONCEPT_KEYS = ("identifier", "conceptid", "mesh", "ncbigene", "ncbigeneidentifier", "omim", "cui")
_ROLE_KEYS = (("entity1", "entity2"), ("role1", "role2"), ("chemical", "disease"))
_NUMBER = re.compile("[0-9]{1,10}")
_MOST_OVERLAP = 32  # as comes from spelling out a few Greek letters after the offsets were counted
_REMEDY = "mend or remove the document"

_Node = dict[str, Any]  # a document, passage, sentence, annotation or location


class _FaultError(Exception):
    """What is wrong with one document, and the remedy."""


class _Piece(NamedTuple):
    """A passage or a sentence."""

    offset: int  # as the file states it
    text: str
    shift: int = 0  # how much later it stands in the document, to clear the piece before it


def read_records(stream: io.BufferedReader, name: str) -> Iterator[Record]:
    moved = []
    for place, node in _nodes(stream, name):
        try:
            document, pieces = _document(node)
        except _FaultError as fault:
            yield BadRecord(f"{place}: {fault}")
            continue
        moved += [place] if any(piece.shift for piece in pieces) else []
        yield document
    if moved:
        logger.warning(
            "%s: documents whose passages overlap by a few characters: %d; the later passages are moved "
            "along, so their offsets are larger than the file's",
            *(moved[0], len(moved)),
        )


def parse_corpus(stream: io.BufferedReader, name: str) -> list[AnnotatedDocument]:
    corpus, misplaced, discontinuous, has_ids = [], [], [], False
    for place, node in _nodes(stream, name):
        try:
            document, pieces = _document(node)
            text, annotations = document.text or "", []
            shifts = {piece.offset: piece.shift for piece in pieces if piece.shift}
            for each, shift in _annotation_nodes(node, shifts):
                infons = _infons(each)
                if infons.get("compositerole") == "IndividualMention":  # BC5CDR also has the whole mention
                    continue
                if len(_children(each, "locations")) > 1:
                    discontinuous.append(place)
                    continue
                annotation, is_as_written = _annotation(each, infons, text, pieces, shift)
                annotations.append(annotation)
                misplaced += [] if is_as_written else [place]
                has_ids = has_ids or not infons.keys().isdisjoint(_CONCEPT_KEYS)
            relations = resolve_relations(_listed_relations(node), annotations)
        except _FaultError as fault:
            raise JLinkError(f"{place}: {fault}") from None
        corpus.append(AnnotatedDocument(document.doc_id, text, tuple(annotations), relations))
    if not corpus:
        raise JLinkError(f"{name}: the collection is empty; give a corpus with at least one document")
    report_misplaced(misplaced, corpus, "from the start of the document")
    if discontinuous:
        logger.warning("%s: annotations in several pieces left out: %d", discontinuous[0], len(discontinuous))
    if not has_ids and any(document.annotations for document in corpus):
        logger.warning("%s: no annotation has an 'identifier' infon, so none is linked", name)
    return corpus


def _nodes(stream: io.BufferedReader, name: str) -> Iterator[Placed]:
    if stream.peek().removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"[")):
        yield from read_objects(stream, name, ("documents", "PubTator3"))
        return
    xml = XmlRecords(stream, name)
    xml.require_root("bioc")
    for element in xml.records():
        if name_of(element) not in _COLLECTION_NOTES:
            yield xml.place(element), _node_of(element)


def _node_of(element: Any) -> _Node:
    node: _Node = {"infons": {}, **{key: element.get(key) for key in ("offset", "length")}}
    for child in element:
        if (name := name_of(child)) == "infon":
            node["infons"][child.get("key", "")] = child.text
        elif name in ("id", "offset", "text"):
            node[name] = "".join(child.itertext())
        elif name in ("passage", "sentence", "annotation", "location", "relation"):
            node.setdefault(f"{name}s", []).append(_node_of(child))
    if name_of(element) == "document":
        node.setdefault("passages", [])
    return node


def _document(node: _Node) -> tuple[Document, list[_Piece]]:
    """Puts each passage at its offset and fills gaps with spaces, so that the file's offsets stay valid."""
    if "passages" not in node:
        raise _FaultError(f"not a BioC document, as it has no passages; {_REMEDY}")
    passages = _children(node, "passages")
    infons = (_infons(passages[0]) if passages else {}) | _infons(node)
    ids = (
        _scalar(node.get("pmid")),
        infons.get("pmid"),
        infons.get("articleidpmid"),
        _own_id(_scalar(node.get("id")), infons.get("articleidpmc", "").removeprefix("PMC")),
    )
    if not (doc_id := next(filter(None, ids), None)):
        raise _FaultError(f"a document has no id; {_REMEDY}")
    pieces = _placed(sorted(piece for passage in passages for piece in _pieces(passage)), doc_id)
    parts, end, gaps = [], 0, 0
    for offset, text, shift in pieces:
        if (gaps := gaps + offset + shift - end) > limits.GAP_BYTES:
            raise _FaultError(
                limits.excess(f"the space between the passages of {doc_id[:40]!r}", limits.GAP_BYTES)
            )
        parts.append(" " * (offset + shift - end) + text)
        end = offset + shift + len(text)
    title_end = None
    if passages and (kind := _infons(passages[0]).get("type", "").lower()) in (*_TITLE_TYPES, "abstract"):
        title = _pieces(passages[0]) if kind in _TITLE_TYPES else []
        title_end = max((offset + len(text) for offset, text, _ in title), default=0)
    version = infons.get("pmidversion", "")
    number = int(version) if re.fullmatch("[0-9]{1,4}", version) else None
    document = Document(doc_id, number, "".join(parts), title_end, (), *_source(node, infons))
    return document._replace(passages=_sections(passages, pieces)), pieces


def _source(node: _Node, infons: dict[str, str]) -> tuple[int | None, str | None, str | None]:
    """The year, journal and DOI. PubTator's `journal` is a citation: "Gut; 2012 Mar; 14(2). doi:…"."""
    journal, *rest = _AFTER_JOURNAL.split(infons.get("journal") or _scalar(node.get("journal")), maxsplit=1)
    details = "".join(rest)
    doi = doi_in(infons.get("articleiddoi") or infons.get("doi") or details)
    return year_in(infons.get("year") or details[:4]), journal or None, doi


def _sections(passages: list[_Node], pieces: list[_Piece]) -> tuple[tuple[int, str | None], ...] | None:
    """Where each passage starts, and its section. None for a title and one abstract, as `title_end` tells."""
    sections, current = [], None
    for passage in passages:
        if own := _pieces(passage):
            first = min(own)
            section, current = section_of_passage(_infons(passage), first.text, current)
            sections.append((first.offset + _piece_at(first.offset, pieces).shift, section))
    if [section for _, section in sections] in ([], [None], [TITLE], [ABSTRACT], [TITLE, ABSTRACT]):
        return None
    return tuple(sorted(sections, key=lambda each: each[0]))


def _own_id(stated: str, pmc_number: str) -> str:
    """PMC gives an article without a PMID its bare PMC number, which would pass for a PMID."""
    return f"PMC{pmc_number}" if pmc_number and stated in (pmc_number, "unknown", "") else stated


def _placed(pieces: list[_Piece], doc_id: str) -> list[_Piece]:
    """Moves each piece that would overlap the one before it to one space after that one."""
    placed = pieces[:1]
    for piece in pieces[1:]:
        before = placed[-1]
        end = before.offset + len(before.text)
        if end - piece.offset > min(_MOST_OVERLAP, len(before.text) // 2):
            raise _FaultError(
                f"in document {doc_id[:40]!r}, the passage at offset {piece.offset} overlaps the one that "
                f"ends at {end}; offsets must count characters from the start of the document"
            )
        overlap = end + before.shift - piece.offset
        is_in_the_way = overlap > 0 or (overlap == 0 and before.shift > 0)
        placed.append(piece._replace(shift=overlap + 1) if is_in_the_way else piece)
    return placed


def _pieces(passage: _Node) -> list[_Piece]:
    nodes = [passage] if passage.get("text") else _children(passage, "sentences")
    if not all(isinstance(node.get("text"), str | None) for node in nodes):
        raise _FaultError(f"a passage's text is no string; {_REMEDY}")
    return [_Piece(_number(node, "offset"), node["text"]) for node in nodes if node.get("text")]


def _annotation_nodes(document: _Node, shifts: dict[int, int]) -> Iterator[tuple[_Node, int | None]]:
    """Each annotation, with the shift of the piece that holds it, or None if its offset must decide."""
    for passage in _children(document, "passages"):
        for node in (passage, *_children(passage, "sentences")):
            shift = shifts.get(_number(node, "offset"), 0) if shifts and node.get("text") else None
            yield from ((each, shift) for each in _children(node, "annotations"))
    yield from ((each, None) for each in _children(document, "annotations"))


def _listed_relations(document: _Node) -> Iterator[tuple[str, str, str]]:
    """Those that name their concepts in infons, as BioRED, BC5CDR and PubTator3 do."""
    for holder in (document, *_children(document, "passages")):
        for node in _children(holder, "relations"):
            infons = _infons(node)
            for key, role in (node.get("infons") or {}).items():
                if isinstance(role, dict):
                    infons[heading_key(key)] = _scalar(role.get("identifier"))
            for one, other in _ROLE_KEYS:
                if infons.get(one) and infons.get(other):
                    yield infons[one], infons.get("type") or infons.get("relation", ""), infons[other]
                    break


def _annotation(
    node: _Node, infons: dict[str, str], text: str, pieces: list[_Piece], shift: int | None
) -> tuple[Annotation, bool]:
    """The annotation, and whether the text at its offsets is the text that it states."""
    locations, entity_type = _children(node, "locations"), infons.get("type")
    if not (locations and entity_type):
        raise _FaultError("an annotation lacks its location or its 'type' infon; add what is missing")
    start = _number(locations[0], "offset")
    start += _piece_at(start, pieces).shift if shift is None else shift
    end, words = start + _number(locations[0], "length"), _scalar(node.get("text")).split()
    is_as_written = not words or text[start:end].split() == words
    if not is_as_written:
        # BioC's specification counts bytes, though most tools count characters.
        first, last = _from_bytes(start, end, pieces)
        if is_as_written := text[first:last].split() == words:
            start, end = first, last
    if not start < end <= len(text):
        raise _FaultError(
            f"offsets {start} to {end} are no span of the document's {len(text)} characters; "
            "they must count characters from the start of the document"
        )
    column = next((infons[key] for key in _CONCEPT_KEYS if infons.get(key, "") not in ("", "None")), "")
    return Annotation(start, end, entity_type, parse_concept_ids(column, entity_type)), is_as_written


def _piece_at(offset: int, pieces: list[_Piece]) -> _Piece:
    following = bisect_right(pieces, offset, key=lambda piece: piece.offset)
    return pieces[following - 1] if following else _Piece(0, "")


def _from_bytes(start: int, end: int, pieces: list[_Piece]) -> tuple[int, int]:
    piece = _piece_at(start, pieces)
    offset, text = piece.offset + piece.shift, piece.text
    data = text.encode(errors="replace")
    first, last = (offset + len(data[: place - offset].decode(errors="ignore")) for place in (start, end))
    return first, last


def _children(node: _Node, key: str) -> list[_Node]:
    children = node.get(key) or []
    if not (isinstance(children, list) and all(isinstance(child, dict) for child in children)):
        raise _FaultError(f"{key!r} is no list of objects; {_REMEDY}")
    return children


def _infons(node: _Node) -> dict[str, str]:
    if not isinstance(infons := node.get("infons") or {}, dict):
        raise _FaultError(f"'infons' is no object; {_REMEDY}")
    return {heading_key(key): _scalar(value) for key, value in infons.items()}


def _scalar(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(_scalar(each) for each in value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if isinstance(value, str | int) else ""


def _number(node: _Node, key: str) -> int:
    if not _NUMBER.fullmatch(digits := _scalar(node.get(key))):
        raise _FaultError(f"the {key} {digits[:20]!r} is no whole number from 0 up; {_REMEDY}")
    return int(digits)
