"""MEDLINE text, which PubMed saves as "PubMed format" and as `.nbib`."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits
from jlink_fast.formats.common.cells import TITLE_LINES
from jlink_fast.formats.common.document import BadRecord, Document, Record, year_in
from jlink_fast.formats.common.files import filled_lines

# A field's further lines are indented by six spaces.
_FIELD = re.compile(r" {0,3}(?:(PMID) *-|([A-Z]{2,4}) *-(?=\s|$))(.*)", re.DOTALL)

_Fields = dict[str, list[list[str]]]  # for each tag, the lines of each of its values


def read_records(stream: BinaryIO, name: str) -> Iterator[Record]:
    fields: _Fields = {}
    value: list[str] = []
    place, fault, size = "", None, 0
    for count, (number, line) in enumerate(filled_lines(stream, name)):
        field = _FIELD.fullmatch(line)
        if field and field[1]:
            if fields:
                yield fault or _record(fields, place)
            fields, place, fault, size = {}, f"{name}, line {number}", None, 0
        elif not fields:
            if field or count >= TITLE_LINES:
                raise JLinkError(f"{name}, line {number}: not MEDLINE text; a record must start with 'PMID-'")
            continue
        if (size := size + limits.cost_of_line(line)) > limits.RECORD_BYTES:
            raise limits.over_limit(place, "the record", limits.RECORD_BYTES)
        if field:
            value = [field[3]]
            fields.setdefault(field[1] or field[2], []).append(value)
            if field[2] == "OABL" and field[3].strip() != "eng" and fields.get("OAB"):
                fields["OAB"][-1] = []  # this gives the language of the other abstract before it
        elif line[0].isspace():
            value.append(line)
        else:
            fault = fault or BadRecord(
                f"{name}, line {number}: neither a MEDLINE field nor indented; indent it, or export again"
            )
    if not fields:
        raise JLinkError(f"{name}: no MEDLINE record; a record must start with 'PMID-'")
    yield fault or _record(fields, place)


def _record(fields: _Fields, place: str) -> Record:
    def text(tag: str) -> str:
        return " ".join(filter(None, (line.strip() for value in fields.get(tag, ()) for line in value)))

    if not text("PMID").isdecimal():
        return BadRecord(f"{place}: the PMID is no number; mend or remove the record")
    if len(fields.get("TI", ())) > 1:
        return BadRecord(f"{place}: a record has two titles; start each record with its 'PMID-' line")
    fields["OAB"] = [value for value in fields.get("OAB", ()) if value][:1]
    title, abstract = text("TI") or text("BTI"), text("AB") or text("OAB")
    ids = ("".join(map(str.strip, value)) for tag in ("AID", "LID") for value in fields.get(tag, ()))
    doi = next((each.removesuffix("[doi]").strip() for each in ids if each.endswith("[doi]")), None)
    source = year_in(text("DP")), text("JT") or text("TA") or None, doi
    return Document(text("PMID"), None, f"{title} {abstract}".strip(), len(title), (), *source)
