"""PubMed XML: baseline and update files, E-utilities results, books, and the layout used until 2016."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from jlink_fast.formats.document import BadRecord, Document, Record, citation_text, year_in
from jlink_fast.formats.xml_records import Block, XmlRecords, text_of


class _Layout(NamedTuple):
    citation: str  # the path from the record to the element with the PMID
    article: str  # from there to the one with the text
    date: str  # from there to the date of publication


_DELETIONS = ("DeleteCitation", "DeleteDocument")
_LAYOUTS = {
    "PubmedArticle": _Layout("MedlineCitation", "Article", "Journal/JournalIssue/PubDate"),
    "MedlineCitation": _Layout("", "Article", "Journal/JournalIssue/PubDate"),
    "PubmedBookArticle": _Layout("BookDocument", "", "Book/PubDate"),
    "BookDocument": _Layout("", "", "Book/PubDate"),
}
_MAX_VERSION = 2**15 - 1

_Found = tuple[int, Document | str]  # a tag, and the document or the fault that is there


def read_records(stream: BinaryIO, name: str) -> Iterator[Record]:
    """Citations, deletions and bad records, in the file's order."""
    xml = XmlRecords(stream, name)
    xml.require_root("pubmed")
    for block in xml.blocks():
        for tag, found in sorted(_read_block(block), key=itemgetter(0)):
            if isinstance(found, str):
                yield BadRecord(f"{block.place(block.tags.offsets[tag])}: {found}")
            else:
                yield found


def _read_block(block: Block) -> Iterator[_Found]:
    unread = block.records
    for kind in (*_LAYOUTS, *_DELETIONS):
        if len(records := block.tags.named(unread, kind)):
            unread = np.setdiff1d(unread, records, assume_unique=True)
            yield from (
                _citations(block, records, _LAYOUTS[kind]) if kind in _LAYOUTS else _deletions(block, records)
            )
    for tag in unread.tolist():
        yield tag, f"<{block.tags.name(tag)[:80]}> is not a PubMed record; download or export the file again"


def _deletions(block: Block, records: np.ndarray) -> Iterator[_Found]:
    entries = block.tags.children(records)
    pmids = block.tags.named(entries, "PMID")
    for tag in np.setdiff1d(entries, pmids).tolist():
        yield tag, f"<{block.tags.name(tag)[:80]}> is no PMID, so it deletes nothing; mend or remove it"
    for tag, pmid in zip(pmids.tolist(), block.parse(pmids), strict=True):
        key = _key(pmid)
        yield tag, key if isinstance(key, str) else Document(*key, None, deleted=True)


def _citations(block: Block, records: np.ndarray, layout: _Layout) -> Iterator[_Found]:
    def by_record(elements: np.ndarray) -> list[list[Any]]:
        parsed, bounds = block.parse(elements), [*np.searchsorted(elements, records).tolist(), None]
        return [parsed[bounds[number] : bounds[number + 1]] for number in range(len(records))]

    find = block.tags.find
    citations = find(records, layout.citation)
    articles = find(citations, layout.article)
    dates = find(articles, layout.date)
    for tag, article_count, pmids, titles, sections, years in zip(
        records.tolist(),
        np.diff(np.searchsorted(articles, records), append=len(articles)).tolist(),
        by_record(find(citations, "PMID")),
        by_record(find(articles, "ArticleTitle")),
        by_record(find(articles, "Abstract/AbstractText")),
        by_record(np.union1d(find(dates, "Year"), find(dates, "MedlineDate"))),
        strict=True,
    ):
        if not (pmids and article_count):
            yield tag, "a record lacks its PMID or its Article; mend or remove the record"
        elif max(len(pmids), article_count, len(titles)) > 1:
            yield tag, "a record has more than one PMID, Article or ArticleTitle; mend or remove the record"
        elif isinstance(key := _key(pmids[0]), str):
            yield tag, key
        else:
            labelled = [(section.get("Label", "").strip(), text_of(section)) for section in sections]
            text, title_end, labels = citation_text(text_of(titles[0]) if titles else "", labelled)
            yield tag, Document(*key, text, title_end, labels, year_in(text_of(years[0])) if years else None)


def _key(pmid: Any) -> tuple[str, int] | str:
    """The PMID and its version, or what is wrong with them."""
    doc_id, version = text_of(pmid), pmid.get("Version", "1").strip()
    if not doc_id:
        return "a PMID is empty; mend or remove the record"
    if not (version.isdecimal() and len(version) <= 5 and int(version) <= _MAX_VERSION):
        return f"PMID {doc_id[:20]!r} has the Version {version[:20]!r}; write a small number"
    return doc_id, int(version)
