"""Telling an input's format. Content comes before the name, as corpora of every format are called `.txt`."""

import codecs
import re

from jlink_fast.errors import JLinkError
from jlink_fast.formats.files import StrPath, decode, display_name, format_suffix

_FORMAT_OF_CONTENT = {
    "pubmed": re.compile(rb"\A<(\?xml|!DOCTYPE|PubmedArticle|PubmedBook|MedlineCitation|collection>)"),
    # On any line, so that a damaged or prefaced corpus is refused and not taken for prose.
    "pubtator": re.compile(rb"^[^|\t\n]+\|[ta]\|", re.MULTILINE),
    "MEDLINE text": re.compile(rb"\APMID- ?\d"),
    "JSON": re.compile(rb'\A(\[\s*)?\{\s*"'),
    "PDF": re.compile(rb"\A%PDF-"),
    "RTF": re.compile(rb"\A\{\\rtf"),
    "A zip archive or Office document": re.compile(rb"\APK\x03\x04"),
    "Parquet": re.compile(rb"\APAR1\x15"),
}
_FORMAT_OF_SUFFIX = {
    ".xml": "pubmed",
    ".nxml": "pubmed",
    ".pubtator": "pubtator",
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    "": "text",
    ".csv": "CSV",
    ".tsv": "TSV",
}
INPUT_FORMATS = ("pubmed", "pubtator", "text")


def detect_format(head: bytes, path: StrPath) -> str:
    """One of `INPUT_FORMATS`, from a file's name and its first bytes."""
    name = display_name(path)
    if not head:
        raise JLinkError(f"{name}: the input is empty; give some text, or leave this input out")
    opening = head.removeprefix(codecs.BOM_UTF8).lstrip()
    suffix = format_suffix(path)
    found = next((kind for kind, pattern in _FORMAT_OF_CONTENT.items() if pattern.search(opening)), None)
    if found is None and b"\0" in head:
        decode(head, name)  # raises, with the line and the remedy
    found = found or _FORMAT_OF_SUFFIX.get(suffix)
    if found is None:
        raise JLinkError(
            f"{name}: {suffix} is no known format; name it with --from {'|'.join(INPUT_FORMATS)}"
        )
    if found not in INPUT_FORMATS:
        raise JLinkError(f"{name}: {found} is not read; give PubMed XML, PubTator or plain text")
    return found
