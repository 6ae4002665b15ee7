"""PubMed XML: baseline and update files, E-utilities results, books, and the layout used until 2016."""

from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa

from jlink_fast.formats.common import limits
from jlink_fast.formats.common.document import BadRecord, Document, Record, citation_text, year_in
from jlink_fast.formats.common.xml_records import XmlRecords, name_of, text_of


class _Layout(NamedTuple):
    citation: str  # the path from the record to the element with the PMID
    article: str  # from there to the one with the text
    date: str  # from there to the date of publication
    ids: str = "ArticleIdList/ArticleId"  # from the record to its other ids


_DELETIONS = ("DeleteCitation", "DeleteDocument")
_LAYOUTS = {
    "PubmedArticle": _Layout(
        "MedlineCitation", "Article", "Journal/JournalIssue/PubDate", "PubmedData/ArticleIdList/ArticleId"
    ),
    "MedlineCitation": _Layout("", "Article", "Journal/JournalIssue/PubDate"),
    "PubmedBookArticle": _Layout("BookDocument", "", "Book/PubDate", "BookDocument/ArticleIdList/ArticleId"),
    "BookDocument": _Layout("", "", "Book/PubDate"),
}
_MAX_VERSION = 2**15 - 1
_MIN_BYTES_TO_SKIM = 1 << 20  # a small file is not worth loading a kernel for

_Field = tuple[str | None, str]  # an element's Version, Label or type of id, and its text


class _Fields(NamedTuple):
    """What is read of one record."""

    articles: int
    pmids: list[_Field]
    titles: list[_Field]
    sections: list[_Field]
    other_abstracts: list[tuple[str | None, list[_Field]]]  # each one's language and sections
    years: list[_Field]
    journals: list[_Field]
    ids: list[_Field]  # the publisher's, and then PubMed's own


def read_records(stream: BinaryIO, name: str) -> Iterator[Record]:
    """Citations, deletions and bad records, in the file's order. Runs of plain citations come as batches."""
    xml, is_large = XmlRecords(stream, name), False
    xml.require_root("pubmed")

    def skim(data: memoryview) -> tuple[int, pa.RecordBatch | None]:
        nonlocal is_large
        is_large = is_large or len(data) >= _MIN_BYTES_TO_SKIM
        if not is_large or len(data) > min(limits.RECORD_BYTES, limits.DOCUMENT_BYTES):
            return 0, None
        from jlink_fast.formats.documents.citations import read_citations

        return read_citations(data)

    usual_tag = "MedlineCitation" if xml.root == "MedlineCitationSet" else "PubmedArticle"
    for record in [xml.whole()] if xml.root in _LAYOUTS else xml.skimmed_records(usual_tag, skim):
        if isinstance(record, pa.RecordBatch):
            yield record
            continue
        for element, found in _read_element(record):
            yield BadRecord(f"{xml.place(element)}: {found}") if isinstance(found, str) else found


def _read_element(record: Any) -> Iterator[tuple[Any, Document | str]]:
    """The record's documents or faults, each with the element that it is about."""
    kind = name_of(record)
    if kind in _LAYOUTS:
        yield record, _citation(_fields_of(record, _LAYOUTS[kind]))
    elif kind in _DELETIONS:
        yield from ((entry, _deletion(entry)) for entry in record)
    else:
        yield record, f"<{kind[:80]}> is not a PubMed record; download or export the file again"


def _deletion(entry: Any) -> Document | str:
    if name_of(entry) != "PMID":
        return f"<{name_of(entry)[:80]}> is no PMID, so it deletes nothing; mend or remove it"
    key = _key(entry.get("Version"), text_of(entry))
    return key if isinstance(key, str) else Document(*key, None, deleted=True)


def _fields_of(record: Any, layout: _Layout) -> _Fields:
    def fields(elements: list[Any], attribute: str | None = None) -> list[_Field]:
        return [(attribute and each.get(attribute), text_of(each)) for each in elements]

    citations = _find([record], layout.citation)
    articles = _find(citations, layout.article)
    dates = _find(articles, layout.date)
    book_titles = [] if layout.article else _find(articles, "Book/BookTitle")
    return _Fields(
        len(articles),
        fields(_find(citations, "PMID"), "Version"),
        fields(_find(articles, "ArticleTitle") or book_titles),
        fields(_find(articles, "Abstract/AbstractText"), "Label"),
        [
            (other.get("Language"), fields(_find([other], "AbstractText"), "Label"))
            for other in _find(citations, "OtherAbstract")
        ],
        fields([each for date in dates for each in date.iterchildren("{*}Year", "{*}MedlineDate")]),
        fields(_find(articles, "Journal/Title")),
        fields(_find(articles, "ELocationID"), "EIdType") + fields(_find([record], layout.ids), "IdType"),
    )


def _find(parents: list[Any], path: str) -> list[Any]:
    """The elements at a path such as "Abstract/AbstractText" below the parents."""
    for name in filter(None, path.split("/")):
        parents = [child for parent in parents for child in parent.iterchildren("{*}" + name)]
    return parents


def _citation(fields: _Fields) -> Document | str:
    articles, pmids, titles, sections, other_abstracts, years, journals, ids = fields
    if not (pmids and articles):
        return "a record lacks its PMID or its Article; mend or remove the record"
    if max(len(pmids), articles, len(titles)) > 1:
        return "a record has more than one PMID, Article or ArticleTitle; mend or remove the record"
    if isinstance(key := _key(*pmids[0]), str):
        return key
    for language, other_sections in other_abstracts:
        if language in (None, "eng") and not any(text for _, text in sections):  # English is the default
            sections = other_sections
    labelled = [((label or "").strip(), text) for label, text in sections]
    text, title_end, labels = citation_text(titles[0][1] if titles else "", labelled)
    journal = next((name for _, name in reversed(journals) if name), None)
    doi = next((value for kind, value in reversed(ids) if kind == "doi" and value), None)
    return Document(*key, text, title_end, labels, year_in(years[0][1]) if years else None, journal, doi)


def _key(version: str | None, doc_id: str) -> tuple[str, int] | str:
    """The PMID and its version, or what is wrong with them."""
    version = "1" if version is None else version.strip()
    if not doc_id:
        return "a PMID is empty; mend or remove the record"
    if not (version.isdecimal() and len(version) <= 5 and int(version) <= _MAX_VERSION):
        return f"PMID {doc_id[:20]!r} has the Version {version[:20]!r}; write a small number"
    return doc_id, int(version)
