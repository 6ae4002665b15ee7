"""Streaming an XML file that is a list of records. Every byte is checked."""

import codecs
import re
from collections.abc import Callable, Generator, Iterator
from typing import Any, BinaryIO

import numpy as np
from lxml import etree

from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.encoding import canonical_encoding, text_pieces
from jlink_fast.formats.common.files import malformed

BLOCK_BYTES = 1 << 23
_OPENING_BYTES = 1 << 16
_FEED_BYTES = 1 << 16  # little enough for its tree to stay in the CPU cache
_LAST_STORED_LINE = 65535  # libxml2 keeps an element's line in 16 bits
_ROOTS = {
    "pubmed": (
        *("PubmedArticleSet", "MedlineCitationSet", "PubmedBookArticleSet", "BookDocumentSet"),
        *("PubmedArticle", "MedlineCitation", "PubmedBookArticle", "BookDocument"),
    ),
    "jats": ("article", "pmc-articleset", "articles", "OAI-PMH"),
    "bioc": ("collection",),
}
_ENCODING = re.compile(rb"""<\?xml\s[^>]*?\sencoding\s*=\s*["']([^"'>]*)["']""")
_MISCELLANY = rb"(?:\s|<!--.*?-->|<\?.*?\?>)*+"
_QUOTED = rb"""(?:[^"'<>\[]|"[^"]*"|'[^']*')*+"""
_PROLOGUE = re.compile(
    rb"(?:\xef\xbb\xbf)?%s(?:(?P<doctype><!DOCTYPE\s%s(?:\[\s*]\s*)?>)%s)?"
    % (_MISCELLANY, _QUOTED, _MISCELLANY),
    re.DOTALL,
)
_ROOT = re.compile(rb"<(?P<name>[^\s<>/!?]++)%s>" % _QUOTED)
_OWN_DECLARATIONS = re.compile(rb"<!DOCTYPE\s%s\[" % _QUOTED)
# We enforce the size and nesting limits ourselves. Parsers never see a DOCTYPE, so they fetch nothing
# and expand no entity.
_PARSER_OPTIONS: dict[str, Any] = {
    "encoding": "utf-8",
    "huge_tree": True,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
    "resolve_entities": False,
}


class XmlRecords:
    """`root` is the root element's name, known before any record is read."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._name = name
        self._stream = stream
        self._pieces: Iterator[str] | None = None  # if the file is not in UTF-8
        opening = self._choose_decoder(stream.read(_OPENING_BYTES))
        prologue: Any = _PROLOGUE.match(opening)
        root = _ROOT.match(opening, prologue.end())
        if _OWN_DECLARATIONS.match(opening, prologue.end()):
            raise JLinkError(
                f"{name}: declares XML entities or other parts of a DTD, which are never used; remove them"
            )
        if root is None:
            line = 1 + opening.count(b"\n", 0, prologue.end())
            raise self._malformed(line, f"no root element in the first {_OPENING_BYTES >> 10} kB")
        self.root = root["name"].decode(errors="replace")
        self._prologue, self._content = opening[: root.end()], opening[root.end() :]
        if doctype := prologue["doctype"]:
            start, end = prologue.span("doctype")
            self._prologue = opening[:start] + b"\n" * doctype.count(b"\n") + opening[end : root.end()]

    def format(self) -> str:
        for format, roots in _ROOTS.items():
            if self.root in roots:
                return format
        raise JLinkError(
            f"{self._name}: XML with the root <{self.root[:80]}> is not read; give PubMed XML, JATS or BioC"
        )

    def require_root(self, format: str) -> None:
        if (found := self.format()) != format:
            raise JLinkError(
                f"{self._name}: this XML is {found}, not {format}; check the file and its format"
            )

    def place(self, element: Any) -> str:
        """The file and line of an element of the current record."""
        line = element.sourceline
        if line >= _LAST_STORED_LINE:  # then it is the line on which the next text ends
            line -= _next_text(element).count("\n")
        return f"{self._name}, line {line + self._lines_skimmed}"

    def whole(self) -> Any:
        """The root, for a file that is one record."""
        self._start()
        chunk, size = self._content, 0
        while True:
            self._feed(chunk)
            if (size := size + limits.cost_of_markup(chunk, b"<", b"=")) > limits.RECORD_BYTES:
                raise limits.over_limit(self._name, "the record", limits.RECORD_BYTES)
            if not (chunk := self._read(_FEED_BYTES)):
                self._feed(None)
                return self._tree

    def records(self) -> Iterator[Any]:
        """The root's children. Each leaves the tree once the next is read."""
        self._start()
        yield from self._parse(self._content)
        while chunk := self._read(BLOCK_BYTES):
            yield from self._parse(chunk)
        yield from self._finish()

    def skimmed_records(self, tag: str, skim: Callable[[memoryview], tuple[int, Any]]) -> Iterator[Any]:
        """As `records`, but a faster reader gets the first try at each run of `tag` records.

        `skim` checks and reads as many whole records as it can, and returns their size and its result.
        That is yielded in place of elements. libxml2 never sees those bytes.
        """
        self._start(tag)
        end_tag, data = f"</{tag}>".encode(), self._content
        is_between_records = not self._prologue.endswith(b"/>")
        while True:
            chunk = self._read(BLOCK_BYTES)
            data, start = b"".join((data, chunk)), 0  # which releases the GIL, as `+` does not
            while data.find(end_tag, start) >= 0:
                size, result = skim(memoryview(data)[start:]) if is_between_records else (0, None)
                if size:
                    yield result
                    self._lines_skimmed += int(
                        np.count_nonzero(np.frombuffer(data, np.uint8, size, start) == ord("\n"))
                    )
                    start += size
                # After a success, parse one odd record and try again. After a failure, parse all there is.
                if (end := data.find(end_tag, start) if size else data.rfind(end_tag, start)) >= 0:
                    yield from self._parse(data[start:end])
                    # The tag ends a record only if the parser says so, as it may be inside a comment.
                    is_between_records = yield from self._parse_end_tag(end_tag)
                    start = end + len(end_tag)
            data = data[start:]
            if not chunk or len(data) > BLOCK_BYTES:
                yield from self._parse(data)
                data, is_between_records = b"", False
            if not chunk:
                yield from self._finish()
                return

    def _start(self, *tags: str) -> None:
        wanted = [f"{{*}}{tag}" for tag in (self.root, *tags)]
        self._parser: Any = etree.XMLPullParser(("start", "end"), tag=wanted, **_PARSER_OPTIONS)
        self._tree: Any = None
        self._last_yielded: Any = None
        self._lines_skimmed = self._record_bytes = 0
        self._too_deep = etree.XPath("/".join("*" * limits.NESTING))
        self._feed(self._prologue)

    def _parse(self, data: bytes) -> Iterator[Any]:
        """Yields the records that this data shows to be whole, because another has begun."""
        for start in range(0, len(data), _FEED_BYTES):
            piece = data[start : start + _FEED_BYTES]
            self._feed(piece)
            self._record_bytes += limits.cost_of_markup(piece, b"<", b"=")
            yield from self._take(len(self._tree) - 1)
            if self._record_bytes > limits.RECORD_BYTES:
                place = self.place(self._tree[-1] if len(self._tree) else self._tree)
                raise limits.over_limit(place, "a record", limits.RECORD_BYTES)

    def _parse_end_tag(self, end_tag: bytes) -> Generator[Any, None, bool]:
        ended = [element for event, element in self._feed(end_tag) if event == "end"]
        if not (ended and ended[-1].getparent() is self._tree):
            return False
        yield from self._take(len(self._tree))
        return True

    def _finish(self) -> Iterator[Any]:
        self._feed(None)
        yield from self._take(len(self._tree))

    def _take(self, count: int) -> Iterator[Any]:
        for record in self._tree[: max(count, 0)]:
            if record is not self._last_yielded:
                self._last_yielded, self._record_bytes = record, 0
                yield record
        del self._tree[:-1]  # the parser may still add to the last child

    def _feed(self, data: bytes | None) -> list[tuple[str, Any]]:
        """None ends the file. Returns the parser's events."""
        faults = []
        try:
            self._parser.close() if data is None else self._parser.feed(data)
        except etree.XMLSyntaxError as error:
            faults.append((error.lineno or 1, str(error.msg)))
        # lxml only logs an undeclared prefix or entity.
        faults[:0] = [(each.line, each.message) for each in self._parser.feed_error_log.filter_from_errors()]
        events = list(self._parser.read_events())
        if self._tree is None and events:
            self._tree = events[0][1]
        deepest: Any = [] if self._tree is None else self._too_deep(self._tree)
        if deepest:
            raise limits.nested_too_deep(self.place(deepest[0]), "elements")
        for line, reason in faults:
            raise self._malformed(line + self._lines_skimmed, reason)
        return events

    def _choose_decoder(self, opening: bytes) -> bytes:
        """Returns the start of the file as UTF-8, and arranges for the rest to be converted too."""
        declared = _ENCODING.match(opening)
        encoding = declared[1].decode("latin-1") if declared else "utf-8"
        if opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        try:
            encoding = canonical_encoding(encoding)
        except UsageError:
            raise JLinkError(
                f"{self._name}, line 1: {encoding[:40]!r} is no known encoding; save the file as UTF-8"
            ) from None
        if encoding == "utf-8":
            return opening
        self._pieces = text_pieces(self._stream, self._name, encoding, opening)
        return self._read(_OPENING_BYTES)

    def _read(self, size: int) -> bytes:
        if self._pieces is None:
            return self._stream.read(size)
        return next(self._pieces, "").encode(errors="surrogatepass")  # left in, for the parser to report

    def _malformed(self, line: int, reason: str) -> JLinkError:
        return malformed_xml(f"{self._name}, line {line}", reason)


def malformed_xml(place: str, reason: str) -> JLinkError:
    """`reason` is libxml2's, whose own line numbers leave out any skimmed records."""
    reason = re.sub(r" line \d+", "", " ".join(reason.partition(", line ")[0].split())[:200])
    if entity := re.fullmatch("Entity '(.*)' not defined", reason):
        return unexpanded_entity(place, f"&{entity[1]};")
    return malformed(place, "XML", reason)


def unexpanded_entity(place: str, entity: str) -> JLinkError:
    return JLinkError(f"{place}: the entity {entity} is never expanded; write the character itself")


def _next_text(element: Any) -> str:
    while element is not None:
        if text := element.text if element.text or len(element) else element.tail:
            return str(text)
        element = element[0] if len(element) else element.getnext()
    return ""


def name_of(element: Any) -> str:
    """The tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def text_of(element: Any) -> str:
    """The element's text without markup, stripped at both ends."""
    if len(element) == 0:
        return (element.text or "").strip()
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip()
