"""Skimmed PubMed records as Arrow columns, without a Python object for any of them.

It gives what `pubmed` makes of the same records by lxml, and stops before a record that has a fault.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.formats.common.document import RECORDS
from jlink_fast.formats.documents.skim import (
    ARTICLE,
    JOURNAL,
    LOCATION,
    OTHER_ABSTRACT,
    OTHER_SECTION,
    PMID,
    ROOT,
    SECTION,
    TITLE,
    YEAR,
    skim_records,
)
from jlink_fast.runtime.jit import helper, int64, kernel, subroutine
from jlink_fast.runtime.references import by_reference
from jlink_fast.runtime.strings import write_utf8

# The last stands for all beyond.
_IS_SPACE = np.array([chr(code_point).isspace() for code_point in range(0x3002)])
_UNLABELLED, _ENGLISH, _DOI = (np.frombuffer(word, np.uint8) for word in (b"UNLABELLED", b"eng", b"doi"))
_NO_YEAR = -1
_MAX_VERSION = np.iinfo(np.int16).max
_YEAR_DIGITS, _MAX_VERSION_DIGITS = 4, 5
# The rows of `_Columns.numbers`. The first five are Arrow's offsets.
_ID_ENDS, _TEXT_ENDS, _JOURNAL_ENDS, _DOI_ENDS, _LABEL_ENDS, _VERSIONS, _TITLE_ENDS, _YEARS = range(8)


@by_reference
class _Columns(NamedTuple):
    ids: np.ndarray  # UTF-8
    texts: np.ndarray
    journals: np.ndarray
    dois: np.ndarray
    labels: np.ndarray  # [start or end, label]
    numbers: np.ndarray  # [kind, 1 + record]


def read_citations(data: bytes | memoryview) -> tuple[int, pa.RecordBatch]:
    """The size and the rows of the plain, sound records at the start of the data."""
    fields, characters = skim_records(data)
    ids, texts, journals, dois = (np.empty(4 * len(characters) + 3 * len(fields), np.uint8) for _ in range(4))
    columns = _Columns(
        ids,
        texts,
        journals,
        dois,
        np.empty((2, len(fields)), np.int32),
        np.zeros((8, len(fields) + 1), np.int32),
    )
    count, size = _join_records(fields, characters, columns)
    numbers = columns.numbers[:, : count + 1]
    labels = columns.labels[:, : numbers[_LABEL_ENDS, -1]]
    label_type, years = RECORDS.field("labels").type, numbers[_YEARS, 1:].astype(np.int16)
    arrays = [
        _strings(ids, numbers[_ID_ENDS]),
        pa.array(numbers[_VERSIONS, 1:].astype(np.int16)),
        _strings(texts, numbers[_TEXT_ENDS]),
        pa.array(numbers[_TITLE_ENDS, 1:]),
        pa.ListArray.from_arrays(
            numbers[_LABEL_ENDS], pa.StructArray.from_arrays(list(labels), fields=list(label_type.value_type))
        ),
        pa.array(years, mask=years == _NO_YEAR),
        _null_if_empty(_strings(journals, numbers[_JOURNAL_ENDS])),
        _null_if_empty(_strings(dois, numbers[_DOI_ENDS])),
        pa.array(np.zeros(count, np.bool_)),
    ]
    return size, pa.RecordBatch.from_arrays(arrays, schema=RECORDS)


def _strings(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """A copy, so that the spare room is let go."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data[: offsets[-1]].copy())]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def _null_if_empty(strings: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(strings, ""), None, strings)


@kernel
def _join_records(fields: np.ndarray, characters: np.ndarray, columns: _Columns) -> tuple[int, int]:
    """Fills in the columns. Returns the number of records, and the bytes of XML that they were read from."""
    count = first = int64(0)
    for end in range(1, len(fields)):
        if fields[end].role == ROOT:
            if not _join_record(fields[first : end + 1], characters, columns, count + 1):
                break
            count, first = count + 1, end
    return count, fields[first].place


@helper
def _join_record(fields: np.ndarray, characters: np.ndarray, columns: _Columns, row: int) -> bool:
    """False if the record has a fault. Its last field only marks the end."""
    numbers, articles, pmids, titles, years = columns.numbers, 0, 0, 0, 0
    for ends in range(_TEXT_ENDS, _LABEL_ENDS + 1):
        numbers[ends, row] = numbers[ends, row - 1]
    numbers[_YEARS, row] = _NO_YEAR
    for number, field in enumerate(fields[: len(fields) - 1]):
        start, end = _stripped(characters, field.text, fields[number + 1].start)
        articles += field.role == ARTICLE
        if field.role == PMID:
            version = _version(characters, field.start, field.text) if field.has_attribute else 1
            if start == end or version > _MAX_VERSION:
                return False
            numbers[_ID_ENDS, row] = _append(
                characters, start, end, columns.ids, int64(numbers[_ID_ENDS, row - 1])
            )
            numbers[_VERSIONS, row], pmids = version, pmids + 1
        elif field.role == TITLE:
            numbers[_TEXT_ENDS, row] = _append(
                characters, start, end, columns.texts, int64(numbers[_TEXT_ENDS, row - 1])
            )
            numbers[_TITLE_ENDS, row], titles = end - start, titles + 1
        elif field.role == YEAR and years == 0:
            numbers[_YEARS, row], years = _first_year(characters, start, end), 1
        elif field.role == JOURNAL and start < end:
            size = int64(numbers[_JOURNAL_ENDS, row - 1])
            numbers[_JOURNAL_ENDS, row] = _append(characters, start, end, columns.journals, size)
        elif field.role >= LOCATION and start < end and _is_word(characters, field.start, field.text, _DOI):
            size = int64(numbers[_DOI_ENDS, row - 1])
            numbers[_DOI_ENDS, row] = _append(characters, start, end, columns.dois, size)
    if articles != 1 or pmids != 1 or titles > 1:
        return False
    _append_abstract(fields, characters, columns, row)
    return True


@helper
def _append_abstract(fields: np.ndarray, characters: np.ndarray, columns: _Columns, row: int) -> None:
    """The article's own abstract, or else the first other one in English that has any text."""
    numbers = columns.numbers
    length = title_length = int64(numbers[_TITLE_ENDS, row])
    for role in range(SECTION, OTHER_SECTION + 1):
        is_wanted = role == SECTION and length == title_length
        for number, field in enumerate(fields[: len(fields) - 1]):
            if field.role == OTHER_ABSTRACT and role == OTHER_SECTION:
                is_english = not field.has_attribute or _is_word(
                    characters, field.start, field.text, _ENGLISH
                )
                is_wanted = is_english and length == title_length
            start, end = _stripped(characters, field.text, fields[number + 1].start)
            if field.role != role or not is_wanted or start == end:
                continue
            size = int64(numbers[_TEXT_ENDS, row])
            if length:
                columns.texts[size], size, length = ord(" "), size + 1, length + 1
            label_start, label_end = _stripped(characters, field.start, field.text)
            if label_end > label_start and not _is_word(characters, label_start, label_end, _UNLABELLED):
                label, after_colon = numbers[_LABEL_ENDS, row], length + label_end - label_start + 1
                columns.labels[0, label], columns.labels[1, label] = length, after_colon
                size = _append(characters, label_start, label_end, columns.texts, size)
                columns.texts[size], columns.texts[size + 1] = ord(":"), ord(" ")
                numbers[_LABEL_ENDS, row], size, length = label + 1, size + 2, after_colon + 1
            numbers[_TEXT_ENDS, row] = _append(characters, start, end, columns.texts, size)
            length += end - start


@subroutine
def _stripped(characters: np.ndarray, start: int, end: int) -> tuple[int, int]:
    while start < end and _IS_SPACE[min(int64(characters[start]), len(_IS_SPACE) - 1)]:
        start += 1
    while start < end and _IS_SPACE[min(int64(characters[end - 1]), len(_IS_SPACE) - 1)]:
        end -= 1
    return start, end


@helper
def _is_word(characters: np.ndarray, start: int, end: int, word: np.ndarray) -> bool:
    is_same = end - start == len(word)
    for place in range(len(word) if is_same else 0):
        is_same &= characters[start + place] == word[place]
    return is_same


@helper
def _version(characters: np.ndarray, start: int, end: int) -> int:
    """Anything but a few plain digits gives a number over the limit."""
    value = 0 if 0 < end - start <= _MAX_VERSION_DIGITS else _MAX_VERSION + 1
    for position in range(start, min(end, start + _MAX_VERSION_DIGITS)):
        digit = int64(characters[position]) - ord("0")
        value = 10 * value + (digit if 0 <= digit <= 9 else _MAX_VERSION + 1)
    return value


@helper
def _first_year(characters: np.ndarray, start: int, end: int) -> int:
    value = digits = 0
    for position in range(start, end):
        digit = int64(characters[position]) - ord("0")
        value, digits = (10 * value + digit, digits + 1) if 0 <= digit <= 9 else (0, 0)
        if digits == _YEAR_DIGITS:
            return value
    return _NO_YEAR


@subroutine
def _append(characters: np.ndarray, start: int, end: int, output: np.ndarray, size: int) -> int:
    """Appends code points as UTF-8, and returns the new size."""
    for position in range(start, end):
        size = write_utf8(int64(characters[position]), output, size)
    return size
