"""JATS, the XML of PMC's full texts: one article, or a set from E-utilities, Europe PMC or OAI-PMH."""

import logging
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import PurePath
from typing import Any, BinaryIO

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.document import BadRecord, Document, Record, citation_text, year_in
from jlink_fast.formats.common.sections import FIGURE, INTRODUCTION, OTHER, TABLE, section_of_heading
from jlink_fast.formats.common.xml_records import XmlRecords, name_of, text_of

logger = logging.getLogger(__name__)

_TEXT_PARTS = ("body", "back", "floats-group", "floats-wrap")
# Each of these starts a line and ends one.
_BLOCKS = {
    *("p", "title", "sec", "caption", "list-item", "def-item", "term", "tr", "fn", "attrib", "disp-quote"),
    *("fig", "table-wrap", "boxed-text", "disp-formula", "preformat", "verse-line", "speaker"),
}
_CELLS = {"td", "th"}
_SPACED = {*_CELLS, "break", "label"}
_LEFT_OUT = {
    *("ref-list", "ack", "fn-group", "notes", "bio", "sec-meta", "permissions", "object-id"),
    *("tex-math", "annotation", "alt-text"),  # alternative renderings of a formula or a figure
}
_SPACES = re.compile("[ \t\r\n]+")  # only XML's white space; a thin space is text
# Markers in the text while it is put together. None of them can occur in XML.
_LINE_END, _CITATION, _BREAK = "\0", "\1", "\2"
_SECTION = "\3"  # starts a line of its own, which names the section of the lines that follow
_SECTION_OF_FLOAT = {"fig": FIGURE, "table-wrap": TABLE}
_GLUED_CITATION = re.compile(rf"(?<=\w)({_BREAK}*+){_CITATION}")
_SPACES_AND_BREAKS = re.compile(f"[ {_BREAK}]{{2,}}")
_EDGE = re.compile(rf"[\s{_BREAK}]*")
_NOTE_TYPES = ("fn", "table-fn", "author-notes")
# Superscripts that are marks, though they are not tagged so. "Ca2+", "m2", "Ser473" and "p27Kip1" are not.
_CITED_NUMBERS = re.compile(r"\d{1,3}(?:\s*[,–-]\s*\d{1,3})*")
_PLAIN_WORD_END = re.compile(r"[a-z]{4}\Z")
_NOTE_LETTERS = re.compile(r"[a-h*†‡§¶#](?:,? ?[a-h*†‡§¶#])?")
_OAI_NOTES = ("responseDate", "request", "resumptionToken", "header", "about")
_OAI_WRAPPERS = ("GetRecord", "ListRecords", "record", "metadata")
_ERRORS = ("error", "Reply")


def read_records(stream: BinaryIO, name: str) -> Iterator[Record]:
    xml = XmlRecords(stream, name)
    xml.require_root("jats")
    if xml.root == "article":
        yield _article(xml.whole(), name, PurePath(name).name)
        return
    errors, has_articles = [], False
    for element in _unwrapped(xml.records()):
        place = xml.place(element)
        if name_of(element) == "article":
            has_articles = True
            yield _article(element, place, "")
        elif name_of(element) in _ERRORS:
            reason = " ".join((text_of(element) or element.get("error") or element.get("code", "")).split())
            errors.append(f"{place}: the server sent an error in place of an article ({reason[:200]})")
        else:
            yield BadRecord(f"{place}: <{name_of(element)[:80]}> is no article; download the file again")
    if errors and not has_articles:
        raise JLinkError(f"{errors[0]}; check the ids, and download the file again")
    for error in errors:
        logger.warning("%s", error)


def _unwrapped(elements: Iterable[Any]) -> Iterator[Any]:
    for element in elements:
        if name_of(element) in _OAI_WRAPPERS:
            yield from _unwrapped(element)
        elif name_of(element) not in _OAI_NOTES:
            yield element


def _article(parts: Iterable[Any], place: str, file_name: str) -> Record:
    parts = list(parts)
    meta = next((found for part in parts for found in part.iterfind("{*}article-meta")), None)
    if meta is None:
        return BadRecord(f"{place}: the article has no <article-meta>, so it is not JATS; download it again")
    ids = {each.get("pub-id-type"): text_of(each) for each in meta.iterfind("{*}article-id")}
    if not (doc_id := _doc_id(ids) or file_name):
        return BadRecord(f"{place}: the article has no PMID, PMC number or DOI; add an <article-id>")
    titles = meta.findall("{*}title-group/{*}article-title") + meta.findall("{*}title-group/{*}subtitle")
    sections = [section for abstract in meta.iterfind("{*}abstract") for section in _sections(abstract)]
    marked, title_end, labels = citation_text(" ".join(_lines(titles)), sections)
    body, body_sections = _body_lines(part for part in parts if name_of(part) in _TEXT_PARTS)
    # PubTator and BioC have one space after a title.
    marked = ("\n" if len(marked) > title_end else " ").join(filter(None, [marked, "\n".join(body)]))
    marks = [found.start() for found in re.finditer(_BREAK, marked)]

    def unmarked(offset: int) -> int:
        return offset - bisect_left(marks, offset)

    # A break is stored as a label of no length, so the text stays as it would be without it.
    spans = {(unmarked(start), unmarked(end)) for start, end in [*labels, *zip(marks, marks, strict=True)]}
    year = year_in(meta.findtext("{*}pub-date/{*}year", ""))
    journals = _lines(each for part in parts for each in part.iterfind("{*}journal-meta//{*}journal-title"))
    source = year, next(iter(journals), None), ids.get("doi") or None
    document = Document(
        doc_id, None, marked.replace(_BREAK, ""), unmarked(title_end), (*sorted(spans),), *source
    )
    starts = accumulate((len(line) + 1 for line in body), initial=len(marked) - len("\n".join(body)))
    return document._replace(passages=tuple(zip(map(unmarked, starts), body_sections, strict=False)) or None)


def _body_lines(parts: Iterable[Any]) -> tuple[list[str], list[str]]:
    """The lines, and the section of each."""
    lines, sections, section = [], [], OTHER
    for line in _lines(parts, OTHER):
        if line.startswith(_SECTION):
            section = line.removeprefix(_SECTION)
        else:
            lines.append(line)
            sections.append(section)
    return lines, sections


def _section_of(element: Any, name: str, outer: str) -> str:
    """A subsection is of its parent's section, whatever its own heading says."""
    if name == "body":  # whose first paragraphs are an introduction without a heading, if results follow
        headings = {_section_of(each, "sec", OTHER) for each in element.iterfind("{*}sec")}
        return INTRODUCTION if "results" in headings and INTRODUCTION not in headings else OTHER
    if name == "sec" and name_of(element.getparent()) in ("body", "back"):
        title = " ".join("".join(each.itertext()) for each in element.iterfind("{*}title"))
        return section_of_heading(element.get("sec-type", "")) or section_of_heading(title) or OTHER
    return _SECTION_OF_FLOAT.get(name, outer)


def _doc_id(ids: dict[str, str]) -> str | None:
    pmc = ids.get("pmc") or ids.get("pmcid")
    return ids.get("pmid") or (pmc and "PMC" + pmc.removeprefix("PMC")) or ids.get("doi")


def _sections(abstract: Any) -> Iterator[tuple[str, str]]:
    """An abstract's labels and texts, in the form that PubMed gives them."""
    if lead := _SPACES.sub(" ", abstract.text or "").strip():
        yield "", lead
    for child in abstract:
        if name_of(child) == "sec":
            label = " ".join(_lines(child.iterfind("{*}title"))).rstrip(f":. {_BREAK}")
            yield label, " ".join(_lines(each for each in child if name_of(each) not in ("title", "label")))
        elif name_of(child) not in ("title", "label"):
            yield "", " ".join(_lines([child]))
        yield "", _SPACES.sub(" ", child.tail or "").strip()


def _lines(elements: Iterable[Any], section: str | None = None) -> list[str]:
    """Given the `section` that they start in, there is also a line for each change of section."""
    text = _LINE_END.join("".join(_pieces(element, section)) for element in elements)
    # Without a space, a superscript citation number would join the word before it.
    text = _SPACES.sub(" ", _GLUED_CITATION.sub(r"\1 ", text).replace(_CITATION, ""))
    text = _SPACES_AND_BREAKS.sub(lambda run: _BREAK * (_BREAK in run[0]) + " " * (" " in run[0]), text)
    return list(filter(None, map(_stripped, text.split(_LINE_END))))


def _stripped(line: str) -> str:
    """Without white space at either end. A break there stays, since it is the edge of a table's row."""
    start: Any = _EDGE.match(line)
    end: Any = _EDGE.match(line[::-1])
    core = line[start.end() : len(line) - end.end()]
    return core and _BREAK * (_BREAK in start[0]) + core + _BREAK * (_BREAK in end[0])


def _pieces(element: Any, outer: str | None) -> Iterator[str]:
    name = name_of(element)
    if name in _LEFT_OUT:
        return
    section = outer and _section_of(element, name, outer)
    if section != outer:
        yield f"{_LINE_END}{_SECTION}{section}{_LINE_END}"
    edge = _LINE_END if name in _BLOCKS else " " if name in _SPACED else ""
    if name in _CELLS or _is_mark(element, name):
        edge = _BREAK + edge
    yield _CITATION if name == "xref" and element.get("ref-type") == "bibr" else edge
    yield element.text or ""
    for child in element:
        yield from _pieces(child, section)
        yield child.tail or ""
    yield edge
    if section != outer:
        yield f"{_LINE_END}{_SECTION}{outer}{_LINE_END}"


def _is_mark(element: Any, name: str) -> bool:
    """Whether this is a footnote's mark or a citation's number, which is no part of the word before it."""
    if name == "xref":
        return element.get("ref-type") in _NOTE_TYPES
    if name != "sup" or len(element):  # a tagged mark inside it is dealt with in its turn
        return False
    mark, previous = text_of(element), element.getprevious()
    before = element.getparent().text if previous is None else previous.tail
    if not _PLAIN_WORD_END.search((before or "")[-4:]):
        return False
    is_in_cell = name_of(element.getparent()) in _CELLS and not (element.tail or "")[:1].isalnum()
    return bool(_CITED_NUMBERS.fullmatch(mark) or (is_in_cell and _NOTE_LETTERS.fullmatch(mark)))
