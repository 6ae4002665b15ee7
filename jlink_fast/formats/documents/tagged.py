"""RIS, and Web of Science's plain text: records of two-letter tags, each ended by `ER`.

rispy reads the fields. The records are cut out here, since it would silently drop or merge one without `ER`.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import BinaryIO, NamedTuple

import rispy

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.document import BadRecord, Document, Record, doi_in, year_in
from jlink_fast.formats.common.files import filled_lines
from jlink_fast.formats.common.headings import Columns
from jlink_fast.formats.common.options import NO_OPTIONS
from jlink_fast.formats.documents.rows import Rows

_Fields = dict[str, str]  # each tag's values, joined by spaces, in the record's order

_TITLES, _ABSTRACTS, _YEARS = ("TI", "T1", "CT", "BT"), ("AB", "N2"), ("PY", "Y1")
_JOURNALS = ("JF", "T2", "SO", "JO", "JA", "J2")  # full names before abbreviations
_IDS = ("PM", "AN", "ID", "C2", "C5", "DB", "DP", "UR", "UT", "DO", "DI")
_TAGS = (*_TITLES, *_ABSTRACTS, *_YEARS, *_JOURNALS, *_IDS)
# A word processor may have changed the spaces and the hyphen after a tag.
_RIS_FIELD = re.compile(r" ?([A-Z][A-Z0-9])(?:\s\s[-–—]|\s[-–—](?!\S))\s?(.*)", re.DOTALL)
_ONE_SPACE = re.compile(r" ?\w\w\s\S")  # after the tag, as in "CT - scans were clear"
_MISPLACED_TEXT = re.compile("(?:TI|T1|AB|N2)  - ")
_WOS_FIELD = re.compile(r" {0,2}([A-Z][A-Z0-9])(?:\s|$)(.*)", re.DOTALL)
_PUBMED_ADDRESS = re.compile(r"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed)/(\d+)")
_COLUMNS = Columns(["title", "abstract"], ["PMID", "accession number", "DOI"], has_title=True)


def _ris_ids(fields: _Fields) -> tuple[str, str, str]:
    """RIS has no tag for a PMID, so each database has chosen its own."""
    database = (fields.get("DB") or fields.get("DP", "")).lower()
    is_medline = bool(re.search(r"medline|pubmed(?! central)|^nlm$", database)) and "embase" not in database
    is_pmid_in = {
        "PM": True,
        "C5": "embase" in database or is_medline,
        "C2": "scopus" in database,
        "AN": is_medline,
        # Ovid writes the PMID there. A reference manager keeps `DB`, but puts its own number elsewhere.
        "ID": is_medline and ("DB", "ID") in pairwise(fields),
    }
    numbers = [fields.get(tag, "") for tag, is_pmid in is_pmid_in.items() if is_pmid]
    numbers += _PUBMED_ADDRESS.findall(fields.get("UR", ""))
    # Any other bare number is a record's number in one library, and would pass for a PMID.
    accessions = [fields[tag] for tag in ("AN", "ID") if tag in fields and not fields[tag].isdecimal()]
    if not ("DB" in fields or "DO" in fields):
        numbers.append(fields.get("AN", ""))  # the only id that the record has
    return next(filter(str.isdecimal, numbers), ""), "".join(accessions[:1]), fields.get("DO", "")


def _wos_ids(fields: _Fields) -> tuple[str, str, str]:
    return fields.get("PM", ""), fields.get("UT", ""), fields.get("DI", "")


class _Dialect(NamedTuple):
    name: str
    parser: type[rispy.RisParser]
    field: re.Pattern[str]  # a line that starts a field: its tag and its value
    separator: str  # what rispy expects between the two
    ids: Callable[[_Fields], tuple[str, str, str]]


_DIALECTS = {
    "ris": _Dialect("RIS", rispy.RisParser, _RIS_FIELD, "  - ", _ris_ids),
    "wos": _Dialect("Web of Science", rispy.WokParser, _WOS_FIELD, " ", _wos_ids),
}


def read_tagged(stream: BinaryIO, name: str, prefix: str, format: str) -> Iterator[Record]:
    dialect, rows = _DIALECTS[format], Rows(name, prefix, NO_OPTIONS)
    rows.columns = _COLUMNS
    parser = dialect.parser(
        mapping={tag: tag for tag in (dialect.parser.START_TAG, *_TAGS)},
        list_tags=list(_TAGS),  # so that a repeated tag keeps all its values
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    for place, lines in _records(stream, name, dialect):
        if isinstance(lines, BadRecord):
            yield lines
            continue
        [parsed] = parser.parse_lines(iter(lines))
        fields = {tag: " ".join(filter(None, values)) for tag, values in parsed.items() if tag in _TAGS}
        title, abstract, date, journal = (
            next(filter(None, map(fields.get, tags)), "") for tags in (_TITLES, _ABSTRACTS, _YEARS, _JOURNALS)
        )
        row = dict(zip(_COLUMNS.names, [title, abstract, *dialect.ids(fields)], strict=True))
        record = rows.record(row, place)
        if isinstance(record, Document):
            record = record._replace(year=year_in(date), journal=journal or None, doi=doi_in(row["DOI"]))
        yield record
    rows.finish()


def _records(stream: BinaryIO, name: str, dialect: _Dialect) -> Iterator[tuple[str, list[str] | BadRecord]]:
    """Each record's place and its lines, as rispy expects them. Notes between records are passed over."""
    first_tag, place, size = dialect.parser.START_TAG, "", 0
    lines: list[str] = []
    is_headless = is_padded = is_in_abstract = False
    for number, line in filled_lines(stream, name):
        field = dialect.field.fullmatch(line)
        tag = field and field[1]
        if is_padded and is_in_abstract and tag not in ("ER", first_tag) and _ONE_SPACE.match(line):
            field = tag = None
        is_in_abstract = tag in _ABSTRACTS if tag else is_in_abstract
        if tag == first_tag:
            if lines:
                yield place, BadRecord(f"{place}: the record has no 'ER' line; add it, or export again")
            lines, place, size, is_headless = [], f"{name}, line {number}", 0, False
            is_padded = not _ONE_SPACE.match(line)
        elif not lines:
            if tag in (*_TITLES, *_ABSTRACTS) and not is_headless:
                is_headless, fault = True, f"a field outside any record; start each record with {first_tag!r}"
                yield place, BadRecord(f"{name}, line {number}: {fault}")
            continue
        if (size := size + limits.cost_of_line(line)) > limits.RECORD_BYTES:
            raise limits.over_limit(place, "the record", limits.RECORD_BYTES)
        if not field and _MISPLACED_TEXT.search(line):
            yield place, BadRecord(f"{name}, line {number}: a tag does not start its line; mend the line")
        lines.append(f"{tag}{dialect.separator}{field[2]}" if field else f"      {line.strip()}")
        if tag == "ER":
            yield place, lines
            lines = []
    if lines:
        yield place, BadRecord(f"{place}: the record is cut short, with no 'ER' line; export the file again")
    if not place:
        raise JLinkError(f"{name}: no {dialect.name} record; a record must start with {first_tag!r}")
