"""What PubMed saves as "Abstract (text)".

Nothing in it is tagged. A record is a numbered citation, a title, the authors, notes, the abstract, a
copyright and the ids, with a blank line after each.
"""

import re
from collections.abc import Iterator
from typing import BinaryIO

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.document import BadRecord, Document, Record, citation_text, doi_in, year_in
from jlink_fast.formats.common.files import numbered_lines
from jlink_fast.formats.documents.rows import warn_of_no_abstracts

_Paragraph = list[str]  # its lines, stripped

_NUMBERED = re.compile(r"(\d+)[.:] +(.*)", re.DOTALL)
_PMID = re.compile(r"PMID: *(\d+) *(?:\[.*])?")
_JOURNAL_DATE = re.compile(
    r"\. ((?:1[89]|20)\d\d)(?:[;:.]| (?:[A-Z][a-z]{2}\b|Spring|Summer|Fall|Autumn|Winter))"
)
_BOOK_SOURCE = re.compile(r"In: |.{0,200}: .{1,300}; (?:19|20)\d\d\b.{0,300}$")
_NOTE = re.compile(
    r"Author information:|Collaborators?:|Publisher:|Conflict of interest statement:|PLAIN LANGUAGE SUMMARY:"
    r"|\[Article in |(?:DOI|PMCID|Bookshelf ID): "
    r"|(?:Crown )?Copyright\b ?(?:©|\(c\)|\d|:)|©|\([cC]\) ?\d{4}|This article is protected by copyright"
    r"|(?:Comment|Erratum|Update|Retraction|Republished|Reprint|Expression of [Cc]oncern|Dataset \w+"
    r"|(?:Corrected|Retracted) and republished|Original report|Summary for patients) (?:in|on|of|for|from)$"
)
_LABEL = re.compile(r"([A-Z][A-Z ,/&()'-]{2,60}):(?: +|$)")
_FIRST_AUTHOR = re.compile(
    r"\[No authors listed]|(?:(?:[^a-z\s]\S*|[a-z]{1,3}(?:['-]\S+)?) ){1,4}[A-Z]{1,4}(?: Jr| \d\w\w)?[(,;.]"
)
_FEWEST_WORDS_OF_PROSE = 15


def read_records(stream: BinaryIO, name: str) -> Iterator[Record]:
    has_records = has_abstracts = False
    for record in _records(stream, name):
        has_records = True
        has_abstracts |= isinstance(record, Document) and len(record.text or "") != record.title_end
        yield record
    if not has_records:
        raise JLinkError(f"{name}: no PubMed abstract; a record must start with its number, as in '1. '")
    if not has_abstracts:
        warn_of_no_abstracts(name)


def _records(stream: BinaryIO, name: str) -> Iterator[Record]:
    """A record ends at its PMID. A statement of conflicts of interest may follow, and is passed over."""
    paragraphs: list[_Paragraph] = []
    place, following, size, is_after_blank = "", "", 0, True
    for number, line in numbered_lines(stream, name):
        line = line.strip()
        numbered = _NUMBERED.fullmatch(line) if is_after_blank else None
        if numbered and (not paragraphs or (numbered[1] == following and _JOURNAL_DATE.search(line))):
            if paragraphs:
                yield BadRecord(f"{place}: the record has no 'PMID:' line; save the file from PubMed again")
            paragraphs, place, size = [[numbered[2]]], f"{name}, line {number}", 0
            following = str(int(numbered[1][-9:]) + 1)
        elif pmid := _PMID.fullmatch(line):
            yield _document(pmid[1], paragraphs, place if paragraphs else f"{name}, line {number}")
            paragraphs = []
        elif line and paragraphs:
            paragraphs += [[]] if is_after_blank else []
            paragraphs[-1].append(line)
        is_after_blank = not line or not paragraphs
        if (size := size + limits.cost_of_line(line)) > limits.RECORD_BYTES:
            raise limits.over_limit(place or name, "the record", limits.RECORD_BYTES)
    if paragraphs:
        yield BadRecord(f"{place}: the record is cut short, with no 'PMID:' line; save it from PubMed again")


def _document(pmid: str, paragraphs: list[_Paragraph], place: str) -> Record:
    if paragraphs[:1] == [["RETRACTED ARTICLE"]]:
        paragraphs = paragraphs[1:]
    parts = [*paragraphs[:1], *(each for each in paragraphs[1:] if not _NOTE.match(each[0]))]
    texts = [" ".join(part) for part in parts]
    journal = None
    if len(parts) > 1 and (date := _JOURNAL_DATE.search(texts[0])):
        title, year, journal, rest = texts[1], year_in(date[1]), texts[0][: date.start()], parts[2:]
        rest = rest[1:] if rest and _are_authors(texts[2], is_last=len(rest) == 1) else rest
    elif source := next((n for n, text in enumerate(texts[1:3], 1) if _BOOK_SOURCE.match(text)), None):
        # A book or a chapter starts with its title, and has its publisher after any authors.
        title, year, rest = texts[0], year_in(texts[source].rpartition(";")[2]), parts[source + 1 :]
    else:
        return BadRecord(
            f"{place}: PMID {pmid[:20]} is not laid out as a citation and then a title, with blank lines "
            "between; save the search in PubMed format"
        )
    # An abstract is one paragraph. Whatever follows without a label is a publisher's notice.
    abstract = [line for n, part in enumerate(rest) if not n or _LABEL.match(part[0]) for line in part]
    doi = next((doi_in(each[0]) for each in paragraphs if each[0].startswith("DOI: ")), None)
    return Document(pmid, None, *citation_text(title, _sections(abstract)), year, journal, doi)


def _are_authors(text: str, is_last: bool) -> bool:
    """Whether this paragraph after the title names people or a group. A record may have no authors."""
    words = text.split()
    if _LABEL.match(text) or _FEWEST_WORDS_OF_PROSE <= len(words) < 2 * sum(map(str.islower, words)):
        return False
    is_capitalised = not any(len(word) > 3 and word.islower() for word in words)
    return not is_last or is_capitalised or bool(_FIRST_AUTHOR.match(text))


def _sections(lines: list[str]) -> list[tuple[str, str]]:
    """A section starts a line with its label, so a line that only continues a sentence starts none."""
    sections: list[tuple[str, list[str]]] = [("", [])]
    for before, line in zip([".", *lines], lines, strict=False):
        if before.endswith((".", "?", "!", ")")) and (label := _LABEL.match(line)):
            sections.append((label[1], [line[label.end() :]]))
        else:
            sections[-1][1].append(line)
    return [(label, " ".join(body).strip()) for label, body in sections]
