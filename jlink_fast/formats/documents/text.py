"""Plain text: one file is one document."""

import io
import logging
import re
from collections import Counter
from typing import BinaryIO

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.document import Document
from jlink_fast.formats.common.encoding import text_pieces

logger = logging.getLogger(__name__)

# A line that starts a field of a bibliographic record, in any of the layouts that databases export.
_FIELD = re.compile(
    r"^ *(?:(?:title|abstract|pmid|doi) *(?::|$)|(?:TI|AB|T1|%T|%X)\b|@article\{|record #?(?=\d))"
    r"|\bPMID: (?=\d+[.;])",
    re.IGNORECASE | re.MULTILINE,
)
_FEWEST_RECORDS = 3
_OPENING_CHARACTERS = 1 << 16


def read_document(stream: BinaryIO, name: str, doc_id: str) -> Document:
    """The text is as `Path.read_text(encoding="utf-8-sig")` gives it: no BOM, and lines ended by LF."""
    data = stream.read(limits.DOCUMENT_BYTES + 1)
    if len(data) > limits.DOCUMENT_BYTES:
        raise limits.over_limit(name, "the document", limits.DOCUMENT_BYTES)
    text = (
        "".join(text_pieces(io.BytesIO(data), name))
        .removeprefix("\ufeff")
        .replace("\r\n", "\n")
        .replace("\r", "\n")
    )
    if not text.strip():
        raise JLinkError(f"{name}: there is no text; give some, or leave this input out")
    if _is_list_of_records(text):
        logger.warning(
            "%s: looks like a list of records, but is read as one document; "
            "export it as RIS or CSV, or read a table with --text-column",
            name,
        )
    return Document(doc_id, None, text)


def _is_list_of_records(text: str) -> bool:
    opening = text[:_OPENING_CHARACTERS]
    fields = Counter(field.strip().lower() for field in _FIELD.findall(opening))
    tabs = [line.strip(" ").count("\t") for line in opening.split("\n") if line.strip("\t ")]
    is_indented = opening.lstrip("\n").startswith("\t")
    is_table = len(tabs) >= _FEWEST_RECORDS and min(tabs[:-1]) > 0 and not is_indented
    return is_table or max(fields.values(), default=0) >= _FEWEST_RECORDS
