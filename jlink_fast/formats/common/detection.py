"""Telling an input's format. Content comes before the name, as corpora of every format are called `.txt`."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.cells import TITLE_LINES
from jlink_fast.formats.common.encoding import EncodingError, as_utf8, canonical_encoding, text_pieces
from jlink_fast.formats.common.files import StrPath, display_name, format_suffix, open_input
from jlink_fast.formats.common.headings import count_known
from jlink_fast.formats.common.options import NO_OPTIONS, ReadOptions
from jlink_fast.formats.common.xml_records import XmlRecords

INPUT_FORMATS = (
    *("pubmed", "medline", "abstracts", "ris", "wos", "jats", "bioc", "pubtator"),
    *("csv", "tsv", "excel", "jsonl", "parquet", "text"),
)

_XML = re.compile(
    rb"<(\?xml|!DOCTYPE|!--|PubmedArticle|PubmedBook|MedlineCitation|BookDocument"
    rb"|(collection|articles?|pmc-articleset|OAI-PMH)[\s>])"
)
_JSON = re.compile(rb'(\[\s*)?\{\s*"')
_BIOC_KEY = re.compile(rb'"(passages|documents|PubTator3)"\s*:\s*\[')
# What marks a response of OpenAlex or of Europe PMC, and the keys that hold their records.
_RESPONSES = {
    re.compile(rb'"results"\s*:\s*\[\s*\{[^{]{0,2000}"https:.{2,4}openalex\.org'): ("results",),
    re.compile(rb'"resultList"\s*:\s*\{\s*"result"\s*:'): ("resultList", "result"),
}
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TAR_MAGIC, _TAR_MAGIC_OFFSET = (b"ustar\0", b"ustar  \0"), 257
_PARQUET = b"PAR1\x15"
# OBO, and NCBI's and CTD's downloads, are always UTF-8.
_PUBLISHED = re.compile(rb"format-version:|#tax_id\t|#Format: |\d+\t\|\t|# The Comparative Toxicogenomics")
_FORMAT_OF_CONTENT = {
    # Matched on any line, so that a damaged or prefaced file is refused instead of being read as prose.
    "pubtator": re.compile(rb"^[^|\t\n]+\|[ta]\|", re.MULTILINE),
    "medline": re.compile(rb"\APMID- ?\d|^ *PMID- ?\d+\s+^ *[A-Z]{2,4} *- ", re.MULTILINE),
    "ris": re.compile(rb"\ATY  - |^ *TY {1,2}- .*\s+^ *[A-Z][A-Z0-9] {1,2}-", re.MULTILINE),
    "wos": re.compile(rb"^ *(VR 1\.0\s+^ *PT |PT [A-Z] *\r?$\s+^ *(AU|AF|CA|BE|GP|TI) )", re.MULTILINE),
    # A numbered citation near the top, and later a line that only this layout has.
    "abstracts": re.compile(
        rb"\A(?>(?:.*\n){0,8}? *\d+[.:] )(?s:.*?)^ *(PMID: \d+ *(\[.*] *)?|Author information: *)\r?$",
        re.MULTILINE,
    ),
    "csv": re.compile(rb'^"TITLE",".*\n"[A-Z ]+","', re.MULTILINE),  # Embase's, with a field in each row
}
_BIBTEX = re.compile(rb"^@[A-Za-z]+ *\{[^\s,]*,\s+^\s*[A-Za-z-]+ *= *[{\"]", re.MULTILINE)
_LISTS_NOT_READ = {
    "EndNote's tagged format": rb"\A%0 .*\s+^%[A-Z] ",
    "RefWorks' tagged format": rb"^RT [A-Z].*\s+^(SR|ID|A1|T1) ",
    "Ovid's text": rb"^<\d+>\s+^((Unique Identifier|Accession Number|Title|Database)\s*$|(VN|DB|UI|AN) +- )",
    "Embase's text": rb"^RECORD \d+\s+^TITLE\s*$",
    "The Cochrane Library's text": rb"^Record #\d+ of \d+\s+^[A-Z]{2}: ",
}
_NOT_READ = {
    b"%PDF-": "PDF is not read; save its text as .txt",
    b"{\\rtf": "RTF is not read; save it as .txt",
    _ZIP: "a zip archive or Word document is not read; unpack it, or save it as .txt",
    _OLD_OFFICE: "this Office document is not read; save it as .xlsx or .txt",
}
_XML_SUFFIXES = (".xml", ".nxml")
_FORMAT_OF_SUFFIX = {
    ".nbib": "medline",
    ".medline": "medline",
    ".ris": "ris",
    ".ciw": "wos",
    ".pubtator": "pubtator",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    "": "text",
}


def is_xml(head: bytes) -> bool:
    for mark, encoding in ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")):
        if head.startswith(mark):
            head = head.decode(encoding, "ignore").encode()
    return bool(_XML.match(_opening(head)))


def is_json(head: bytes) -> bool:
    return bool(_JSON.match(_opening(head)))


def is_bioc_json(head: bytes) -> bool:
    return is_json(head) and bool(_BIOC_KEY.search(head))


def result_containers(head: bytes) -> tuple[str, ...]:
    """The keys under which a search service's response lists its records; none for any other JSON."""
    return next((keys for pattern, keys in _RESPONSES.items() if pattern.search(head)), ())


def is_tar(head: bytes) -> bool:
    return head.startswith(_TAR_MAGIC, _TAR_MAGIC_OFFSET)


@contextmanager
def open_as_utf8(
    path: StrPath, encoding: str | None, on_read: Callable[[int], None] | None = None
) -> Iterator[io.BufferedReader]:
    """A file's bytes, recoded from the encoding that the user has named unless its format fixes another."""
    encoding = None if encoding is None else canonical_encoding(encoding)
    with open_input(path, on_read) as stream:
        if _has_own_encoding(stream.peek(), path):
            yield stream
            return
        try:
            yield as_utf8(stream, display_name(path), encoding) if encoding else stream
        except EncodingError as error:
            raise JLinkError(
                f"{error}, or name its encoding with --encoding, such as cp1252 or utf-16"
            ) from error


def _has_own_encoding(head: bytes, path: StrPath) -> bool:
    is_binary = head.startswith((_PARQUET, _ZIP, _OLD_OFFICE)) or is_tar(head)
    return is_binary or is_xml(head) or format_suffix(path) in _XML_SUFFIXES or bool(_PUBLISHED.match(head))


def is_workbook(head: bytes, path: StrPath) -> bool:
    if head.startswith(_ZIP) and (b"xl/workbook." in head or b"xl/worksheets/" in head):
        return True
    return head.startswith((_ZIP, _OLD_OFFICE)) and format_suffix(path) in _WORKBOOK_SUFFIXES


def detect_format(head: bytes, path: StrPath, options: ReadOptions = NO_OPTIONS) -> str:
    """One of `INPUT_FORMATS`, from a file's name and its first bytes."""
    name, opening, suffix = display_name(path), _opening(head), format_suffix(path)
    if not head:
        raise JLinkError(f"{name}: the input is empty; give some text, or leave this input out")
    if is_workbook(head, path):
        return "excel"
    if is_tar(head):
        return "jats"  # a package of PMC's
    for start, refusal in _NOT_READ.items():
        if opening.startswith(start):
            raise JLinkError(f"{name}: {refusal}")
    if head.startswith(_PARQUET):
        return "parquet"
    if is_json(head):
        return "bioc" if is_bioc_json(head) else "jsonl"
    # Markdown may start with a comment.
    if is_xml(head) and suffix != ".md":
        return XmlRecords(io.BytesIO(head), name).format()
    found = _FORMAT_OF_SUFFIX.get(suffix)
    if found in (None, "text", "csv", "tsv") and _starts_with_header(opening, options):
        return found if found in ("csv", "tsv") else "csv"
    lines = opening if b"\n" in opening else opening.replace(b"\r", b"\n")  # so that its reader names the CR
    for kind, pattern in _FORMAT_OF_CONTENT.items():
        if pattern.search(lines):
            return kind
    lists = [kind for kind, start in _LISTS_NOT_READ.items() if re.search(start, lines, re.MULTILINE)]
    # Prose may quote an entry, so a text file must open with one.
    for kind in ["BibTeX"] if (_BIBTEX.match if found == "text" else _BIBTEX.search)(opening) else lists:
        raise JLinkError(f"{name}: {kind} is not read; export the references as RIS or CSV")
    if suffix in _XML_SUFFIXES:
        return XmlRecords(io.BytesIO(head), name).format()
    if b"\0" in head and found != "parquet":
        next(text_pieces(io.BytesIO(head), name))  # raises, with the line and the remedy
    if options.text_columns and found in (None, "text"):
        return "csv"
    if found is None:
        raise JLinkError(
            f"{name}: {suffix} is no known format; name it with --from {'|'.join(INPUT_FORMATS)}"
        )
    return found


def _opening(head: bytes) -> bytes:
    return head.removeprefix(codecs.BOM_UTF8).lstrip()


def _starts_with_header(opening: bytes, options: ReadOptions) -> bool:
    """Spreadsheets save tables as `.txt`, and a pipe has no name."""
    for line in opening.decode(errors="replace").split("\n")[: TITLE_LINES + 1]:
        cells = re.split("[\t,;]", line)
        # Prose may list "title, abstract" too, but among longer phrases.
        is_terse = len(line.split()) <= 2 * len(cells) and not line.rstrip().endswith(".")
        if count_known(cells, options) > 1 and (is_terse or "\t" in line):
            return True
    return False
