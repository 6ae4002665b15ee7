"""From the rows of any table or export to documents."""

import html
import json
import logging
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from jlink_fast.formats.common import limits
from jlink_fast.formats.common.cells import heading_key
from jlink_fast.formats.common.document import BadRecord, Document, Record, citation_text
from jlink_fast.formats.common.headings import INVERTED_ABSTRACT, PMIDS, Columns, choose_columns, unread_texts
from jlink_fast.formats.common.options import ReadOptions

logger = logging.getLogger(__name__)

_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")
_GROUPED_DIGITS = re.compile(r"\d{1,3}([,.'\s]\d{3})+")
_PMID_KEYS = (*PMIDS, "pm")
# Cochrane writes "PUBMED 123,EMBASE 456", Ovid "123 [its address]", and OpenAlex the address alone.
_STATED_PMID = re.compile(
    r"(?:pubmed|pmid|medline)(?:\.ncbi\.nlm\.nih\.gov)?\W*(?:term=)?(\d+)", re.IGNORECASE
)
# How R, pandas, spreadsheets and databases write a missing value.
_NO_VALUE = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "\\N", "-"}
_FAILED_VALUE = re.compile(r"#[A-Z/0]+[!?]|-?[iI]nf")  # such as "#REF!"
_NO_ABSTRACT = {*_NO_VALUE, "[No abstract available]"}
# Europe PMC's HTML. Only known tags are dropped, because its texts also hold a bare "<", as in "p<0.05".
_HEADING = re.compile(r"<h4>([^<]*)</h4>")
_INLINE_TAG = re.compile(r"</?(?:i|b|u|em|strong|sub|sup|sc|italic|bold)>")
_BLOCK_TAG = re.compile(r"</?(?:p|br|h4) ?/?>")


class Rows:
    """Turns one file's rows into documents. `prefix` starts the id of a row that has none."""

    def __init__(
        self,
        name: str,
        prefix: str,
        options: ReadOptions,
        has_markup: bool = False,
        text_option: str = "--text-column",
    ) -> None:
        self._name, self._prefix, self._options, self._has_markup = name, prefix, options, has_markup
        self._text_option = text_option
        self.count = self._without_first_id = 0
        self._has_abstracts = self._has_text = False
        self._unread: list[str] = []
        self.columns = Columns([], [], False)

    def set_headings(self, headings: list[str], place: str) -> None:
        self.set_columns(choose_columns(headings, self._options, place), headings)

    def set_columns(self, columns: Columns, headings: list[str]) -> None:
        before, self.columns = self.columns, columns
        self._unread = unread_texts(headings, self.columns)
        if self.columns != before and not (self._options.text_columns and self._options.id_column):
            texts, ids = " and ".join(map(repr, self.columns.texts)), self.columns.ids
            logger.info(
                "%s: text from %s, ids from %s", self._name, texts, repr(ids[0]) if ids else "row numbers"
            )

    def record(self, row: Mapping[str, Any], place: str) -> Record:
        self.count += 1
        parts = []
        for column in self.columns.texts:
            if (part := _text(row.get(column), column, place)) is None:
                return BadRecord(f"{place}: {column!r} holds no string; mend it, or check --text-column")
            parts.append(part)
        doc_id = ""
        for rank, column in enumerate(self.columns.ids):
            if isinstance(row.get(column), bool | list | dict | bytes):
                return BadRecord(f"{place}: {column!r} holds no id; mend it, or choose with --id-column")
            if doc_id := _spell_id(row.get(column), column):
                # Another database's number must not pass for one of the table's PMIDs.
                if rank and doc_id.isdecimal() and heading_key(self.columns.ids[0]) in _PMID_KEYS:
                    doc_id = doc_id if heading_key(column) in _PMID_KEYS else f"{column}:{doc_id}"
                break
            self._without_first_id += rank == 0
        if _ROUNDED_NUMBER.fullmatch(doc_id):
            return BadRecord(f"{place}: a spreadsheet has rounded the id to {doc_id}; save ids as text")
        title = parts.pop(0) if self.columns.has_title else ""
        self._has_abstracts = self._has_abstracts or any(parts)
        sections = [("", part) for part in parts]
        if self._has_markup:
            title, sections = _plain(title), [each for part in parts for each in _sections(part)]
        text, title_end, labels = citation_text(title, sections)
        self._has_text = self._has_text or bool(text)
        doc_id = doc_id or f"{self._prefix}:{self.count}"
        return Document(doc_id, None, text, title_end if self.columns.has_title else None, labels)

    def finish(self) -> None:
        """Says what the user might otherwise not notice."""
        if self._without_first_id:
            others = " or ".join([*map(repr, self.columns.ids[1:]), "the row's number"])
            logger.warning(
                "%s: records without %r: %d of %d; their ids are from %s",
                *(self._name, self.columns.ids[0], self._without_first_id, self.count, others),
            )
        if not self._has_text:
            logger.warning("%s: no record has any text; check the file, and its columns", self._name)
        if self._options.text_columns:
            return
        for heading in self._unread:
            logger.warning("%s: %r is not read; to read it, use %s", self._name, heading, self._text_option)
        if self._has_text and self.columns.has_title and not (self._has_abstracts or self._unread):
            warn_of_no_abstracts(self._name)


def warn_of_no_abstracts(name: str) -> None:
    logger.warning("%s: no abstract was found, so only titles are read; export the abstracts too", name)


def _is_missing(value: Any) -> bool:
    return value is None or value != value  # pandas writes NaN


def _text(value: Any, column: str, place: str) -> str | None:
    """None if the value is no text."""
    key = heading_key(column)
    is_abstract = key.startswith("abstract") or key == "ab"
    if _is_missing(value) or (is_abstract and isinstance(value, str) and value in _NO_ABSTRACT):
        return ""
    if key == INVERTED_ABSTRACT and value != "":
        return _from_positions(value, place)
    return value if isinstance(value, str) else None


def _from_positions(index: Any, place: str) -> str | None:
    """An abstract from each word's positions, which CSV holds as JSON and Parquet as pairs."""
    try:
        positions = dict(json.loads(index) if isinstance(index, str) else index)
        words = sorted((each, word) for word, own in positions.items() for each in own or ())
        if sum(len(word) for _, word in words) > limits.DOCUMENT_BYTES:
            raise limits.over_limit(place, "the abstract", limits.DOCUMENT_BYTES)
        return " ".join(word for _, word in words)
    except (TypeError, ValueError, RecursionError):
        return None


def _sections(marked_up: str) -> list[tuple[str, str]]:
    pieces = ["", *map(_plain, _HEADING.split(marked_up))]
    return [(label.rstrip(":"), body) for label, body in zip(pieces[::2], pieces[1::2], strict=True)]


def _plain(marked_up: str) -> str:
    return _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", html.unescape(marked_up))).strip()


def _spell_id(value: Any, column: str) -> str:
    """Empty if there is none."""
    # pandas and spreadsheets turn a column of PMIDs with a gap into 123.0.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    spelled = "" if _is_missing(value) else str(value).strip()
    if spelled in _NO_VALUE or _FAILED_VALUE.fullmatch(spelled):
        return ""
    if heading_key(column) not in (*_PMID_KEYS, "ui"):
        return spelled
    spelled = unicodedata.normalize("NFKC", spelled)
    if stated := _STATED_PMID.search(spelled):
        return stated[1]
    pmid = re.sub(r"\D", "", spelled) if _GROUPED_DIGITS.fullmatch(spelled) else spelled.removesuffix(".0")
    return "" if pmid == "0" else pmid
