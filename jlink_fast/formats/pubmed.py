"""PubMed XML: baseline and update files, E-utilities results, books, and the layout used until 2016."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

from lxml import etree

from jlink_fast.errors import JLinkError
from jlink_fast.formats.document import Document

_Element = etree._Element

_SETS = ("PubmedArticleSet", "MedlineCitationSet", "PubmedBookArticleSet", "BookDocumentSet")
_DELETIONS = ("DeleteCitation", "DeleteDocument")
# For each kind of record, the paths to the element with the PMID, and from there to the one with the text.
_RECORD_PATHS = {
    "PubmedArticle": ("MedlineCitation", "Article"),
    "MedlineCitation": (".", "Article"),
    "PubmedBookArticle": ("BookDocument", "."),
    "BookDocument": (".", "."),
}
_OTHER_XML = {"collection": "BioC XML", "article": "JATS XML", "pmc-articleset": "JATS XML"}
_CHUNK_BYTES = 1 << 16
_MAX_VERSION = 2**15 - 1
_PARSER_OPTIONS: dict[str, Any] = {
    "load_dtd": False,
    "no_network": True,
    "resolve_entities": False,
    "remove_comments": True,
    "remove_pis": True,
}


def read_documents(stream: BinaryIO, name: str) -> Iterator[Document]:
    try:
        for record in _records(iter(partial(stream.read, _CHUNK_BYTES), b""), name):
            if record.tag not in _DELETIONS:
                yield _document(record, name)
    except etree.XMLSyntaxError as error:
        reason = " ".join(str(error.msg).partition(", line ")[0].split())
        raise JLinkError(
            f"{name}, line {error.lineno or 1}: the XML is malformed or cut short ({reason}); "
            "download or export it again"
        ) from error


def _records(chunks: Iterator[bytes], name: str) -> Iterator[_Element]:
    """The children of the root, each dropped from memory once it has been yielded."""
    opening = _check_opening(chunks, name)
    parser: Any = etree.XMLPullParser(events=("start",), tag=_SETS, **_PARSER_OPTIONS)
    root = None
    for chunk in chain(opening, chunks):
        parser.feed(chunk)
        # lxml stops at an undefined entity without raising, and would start afresh on the next chunk.
        for fault in parser.feed_error_log.filter_from_fatals():
            raise etree.XMLSyntaxError(fault.message, fault.type, fault.line, fault.column)  # type: ignore[call-arg]
        for _, element in parser.read_events():
            root = element.getroottree().getroot()
        while root is not None and len(root) > 1:  # the last child may be incomplete
            yield root[0]
            root[0].clear()
            del root[0]
    yield from parser.close()


def _check_opening(chunks: Iterator[bytes], name: str) -> list[bytes]:
    """Reads as far as the root element, to refuse other XML before it fills the memory."""
    parser: Any = etree.XMLPullParser(events=("start",), **_PARSER_OPTIONS)
    opening = []
    for chunk in chunks:
        opening.append(chunk)
        parser.feed(chunk)
        for _, root in parser.read_events():
            if root.tag not in _SETS:
                kind = _OTHER_XML.get(root.tag, f"XML with the root <{root.tag}>")
                raise JLinkError(f"{name}: {kind} is not read; give PubMed XML, PubTator or plain text")
            declarations = root.getroottree().docinfo.internalDTD
            if declarations is not None and declarations.entities():
                raise JLinkError(f"{name}: declares XML entities, which are never expanded; remove them")
            return opening
    return opening


def _document(record: _Element, name: str) -> Document:
    place = f"{name}, line {record.sourceline}"
    if record.tag not in _RECORD_PATHS:
        raise JLinkError(f"{place}: <{record.tag}> is not a PubMed record; download or export the file again")
    citation_path, article_path = _RECORD_PATHS[record.tag]
    pmid = record.find(f"{citation_path}/PMID")
    article = record.find(f"{citation_path}/{article_path}")
    if pmid is None or article is None or not (doc_id := _text(pmid, name)):
        raise JLinkError(f"{place}: a record lacks its PMID or its Article; mend or remove the record")
    version = pmid.get("Version", "1").strip()
    if not (version.isdecimal() and len(version) <= 5 and int(version) <= _MAX_VERSION):
        raise JLinkError(f"{place}: PMID {doc_id} has the Version {version[:20]!r}; write a small number")

    title = article.find("ArticleTitle")
    text = "" if title is None else _text(title, name)
    title_end = len(text)
    labels = []
    for section in article.iterfind("Abstract/AbstractText"):
        if not (body := _text(section, name)):
            continue
        if text:
            text += " "
        label = section.get("Label", "").strip()
        if label and label != "UNLABELLED":
            labels.append((len(text), len(text) + len(label) + 1))
            text += f"{label}: "
        text += body
    return Document(doc_id, int(version), text, title_end, tuple(labels))


def _text(element: Any, name: str) -> str:
    if len(element) == 0:
        return (element.text or "").strip()
    for entity in element.iter(etree.Entity):
        raise JLinkError(
            f"{name}, line {element.sourceline}: the entity {entity.text} is never expanded; "
            "write the character itself"
        )
    return "".join(element.itertext()).strip()
