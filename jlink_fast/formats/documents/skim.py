"""Checking plain PubMed records and copying out their texts, in one pass without the GIL.

It stops before the first record that is cut short, odd or malformed, and leaves that to libxml2.
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.formats.documents.plain_xml import (
    DOUBT,
    byte_at,
    copy_characters,
    skip_name,
    skip_text,
    skip_value,
)
from jlink_fast.runtime.hashing import constant_polynomial, polynomial
from jlink_fast.runtime.jit import Key, Record, frozen, helper, int64, is_either, kernel, record
from jlink_fast.runtime.references import by_reference

# An element's role in its record. Roles from ARTICLE on are output, and those from PMID on with their text.
# Those from LOCATION on hold an id, which may be a DOI.
_OTHER, ROOT, _RECORD, _CITATION, _ABSTRACT, _JOURNAL, _ISSUE, _DATE, _DATA, _IDS = range(10)
ARTICLE, OTHER_ABSTRACT, PMID, TITLE, SECTION, OTHER_SECTION, YEAR, JOURNAL, LOCATION, ID = range(10, 20)
_STEPS = (
    (ROOT, "PubmedArticle", _RECORD),
    (ROOT, "MedlineCitation", _CITATION),  # the layout until 2016
    (_RECORD, "MedlineCitation", _CITATION),
    (_CITATION, "PMID", PMID),
    (_CITATION, "Article", ARTICLE),
    (ARTICLE, "ArticleTitle", TITLE),
    (ARTICLE, "Abstract", _ABSTRACT),
    (_ABSTRACT, "AbstractText", SECTION),
    (_CITATION, "OtherAbstract", OTHER_ABSTRACT),
    (OTHER_ABSTRACT, "AbstractText", OTHER_SECTION),
    (ARTICLE, "Journal", _JOURNAL),
    (_JOURNAL, "JournalIssue", _ISSUE),
    (_ISSUE, "PubDate", _DATE),
    (_DATE, "Year", YEAR),
    (_DATE, "MedlineDate", YEAR),
    (_JOURNAL, "Title", JOURNAL),
    (ARTICLE, "ELocationID", LOCATION),
    (_RECORD, "PubmedData", _DATA),
    (_DATA, "ArticleIdList", _IDS),
    (_IDS, "ArticleId", ID),
)
_PARENTS, _ROLES = (np.array([step[place] for step in _STEPS]) for place in (0, 2))
_NAMES = np.array([constant_polynomial(name) for _, name, _ in _STEPS], np.uint64)
_VERSION, _LABEL, _LANGUAGE, _LOCATION_TYPE, _ID_TYPE, _XMLNS, _MML = (
    np.uint64(constant_polynomial(name))
    for name in ("Version", "Label", "Language", "EIdType", "IdType", "xmlns", "mml")
)
_MATHML = np.frombuffer(b' xmlns:mml="http://www.w3.org/1998/Math/MathML"', np.uint8)  # the one known prefix
_MAX_DEPTH, _MAX_ATTRIBUTES = 64, 16

# A field's wanted attribute starts at `start` of the characters, and its text at `text`. It ends where the
# next field starts. Each record opens with a field of the role ROOT, whose `place` is the end of the record
# before.
FIELD = record(start=np.int64, text=np.int64, place=np.int64, role=np.int8, has_attribute=np.bool_)
_MIN_FIELD_BYTES = 6
_ELEMENT = record(start=np.int64, end=np.int64, role=np.int64, is_kept=np.bool_, has_mathml=np.bool_)


@by_reference
class _Work(NamedTuple):
    open: np.ndarray  # elements by depth, with the extents of their names
    attributes: np.ndarray  # of the current tag
    output: np.ndarray  # code points
    fields: np.ndarray
    field_count: np.ndarray  # one element


def skim_records(data: bytes | memoryview) -> tuple[np.ndarray, np.ndarray]:
    """The fields of the plain records at the start of the data, with a closing one, and their code points."""
    work = _Work(
        np.zeros(_MAX_DEPTH, _ELEMENT),
        np.empty(_MAX_ATTRIBUTES, np.uint64),
        np.empty(len(data), np.uint32),
        np.empty(len(data) // _MIN_FIELD_BYTES + 3, FIELD),
        np.zeros(1, np.int64),
    )
    count = _skim(frozen(np.frombuffer(data, np.uint8)), work)
    return work.fields[:count], work.output[: work.fields["start"][count - 1]]


@kernel
def _skim(data: np.ndarray, work: _Work) -> int:
    """Reads whole records while they are plain, and returns the number of their fields."""
    work.open[0].role = ROOT
    position = size = depth = int64(0)
    done = _add_field(work, int64(ROOT), size, position)
    while position != DOUBT:
        parent, tag = work.open[depth], skip_text(data, position)
        if tag == DOUBT or depth + 1 == _MAX_DEPTH:
            break
        if parent.is_kept:
            size = copy_characters(data, position, tag, work.output, size)
        if byte_at(data, tag + 1) == ord("/"):
            position = _skip_end_tag(data, tag + 2, parent) if depth else DOUBT
            depth -= 1
        elif byte_at(data, tag + 1) == ord("?"):
            position = _skip_instruction(data, tag + 2)
        else:
            position, size = _read_start_tag(data, tag + 1, parent, work.open[depth + 1], work, size)
            depth += byte_at(data, position - 2) != ord("/")
        if depth == 0 and position != DOUBT:
            done = _add_field(work, int64(ROOT), size, position)
    return done


@helper
def _add_field(work: _Work, role: int, size: int, place: int) -> int:
    field = work.fields[work.field_count[0]]
    field.role, field.start, field.text, field.place, field.has_attribute = role, size, size, place, False
    work.field_count[0] += 1
    return work.field_count[0]


@helper
def _skip_end_tag(data: np.ndarray, position: int, element: Record) -> int:
    for own in range(element.start, element.end):
        if byte_at(data, position) != data[own]:
            return DOUBT
        position += 1
    return position + 1 if byte_at(data, position) == ord(">") else DOUBT


@helper
def _skip_instruction(data: np.ndarray, position: int) -> int:
    """Skips a processing instruction without content, such as "<?nihms ?>", but no XML declaration."""
    end = DOUBT if byte_at(data, position) | 0x20 == ord("x") else skip_name(data, position)
    end += byte_at(data, end) == ord(" ")
    return end + 2 if byte_at(data, end) == ord("?") and byte_at(data, end + 1) == ord(">") else DOUBT


@helper
def _read_start_tag(
    data: np.ndarray, start: int, parent: Record, element: Record, work: _Work, size: int
) -> tuple[int, int]:
    """Reads a start tag, from its name on. Returns the position after it, and the output's size."""
    end = skip_name(data, start)
    has_prefix = byte_at(data, end) == ord(":") and polynomial(data, start, end) == _MML
    if has_prefix:
        end = skip_name(data, end + 1)
    role = _role_of(data, start, end, parent.role)
    element.start, element.end, element.role = start, end, role
    element.is_kept, element.has_mathml = parent.is_kept or role >= PMID, parent.has_mathml
    if role >= ARTICLE:
        _add_field(work, role, size, start)
    if has_prefix and _declares_mathml(data, end):
        element.has_mathml, end = True, end + len(_MATHML)
    if (has_prefix and not element.has_mathml) or (parent.role == ROOT and role == _OTHER):
        return DOUBT, size
    end, size = _read_attributes(data, end, role, work, size)
    end += byte_at(data, end) == ord("/")
    return end + 1 if byte_at(data, end) == ord(">") else DOUBT, size


@helper
def _role_of(data: np.ndarray, start: int, end: int, parent: int) -> int:
    if parent != _OTHER:
        name = polynomial(data, start, end)
        for step in range(len(_NAMES)):
            if _NAMES[step] == name and _PARENTS[step] == parent:
                return _ROLES[step]
    return _OTHER


@helper
def _declares_mathml(data: np.ndarray, position: int) -> bool:
    same = 0
    while same < len(_MATHML) and byte_at(data, position + same) == _MATHML[same]:
        same += 1
    return same == len(_MATHML)


@helper
def _is_wanted(attribute: Key, role: int) -> bool:
    if role == PMID:
        return attribute == _VERSION
    if role == OTHER_ABSTRACT:
        return attribute == _LANGUAGE
    if role == LOCATION:
        return attribute == _LOCATION_TYPE
    if role == ID:
        return attribute == _ID_TYPE
    return attribute == _LABEL and is_either(role, int64(SECTION), int64(OTHER_SECTION))


@helper
def _read_attributes(data: np.ndarray, position: int, role: int, work: _Work, size: int) -> tuple[int, int]:
    count = 0
    while byte_at(data, position) == ord(" "):
        end = skip_name(data, position + 1)
        if end == DOUBT:
            return position + 1, size
        name = polynomial(data, position + 1, end)
        is_plain = byte_at(data, end) == ord("=") and byte_at(data, end + 1) == ord('"') and name != _XMLNS
        for earlier in range(count):
            is_plain &= work.attributes[earlier] != name
        quote = skip_value(data, end + 2) if is_plain and count < _MAX_ATTRIBUTES else DOUBT
        if quote == DOUBT:
            return DOUBT, size
        if _is_wanted(name, role):
            size = copy_characters(data, end + 2, quote, work.output, size)
            field = work.fields[work.field_count[0] - 1]
            field.text, field.has_attribute = size, True
        work.attributes[count] = name
        position, count = quote + 1, count + 1
    return position, size
