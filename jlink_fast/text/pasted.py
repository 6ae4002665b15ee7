"""Undoing what pasting does to a text: markup, HTML entities, and words broken at a line's end.

Tokens index the cleaned bytes. The list of edits leads back to the text that the user gave.
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.runtime.hashing import BYTE_BASE, MISSING, ZERO, find, mix, word_key
from jlink_fast.runtime.instructions import load_eight
from jlink_fast.runtime.jit import (
    FULL,
    Key,
    boolean,
    collect,
    frozen,
    helper,
    int64,
    is_either,
    kernel,
    record,
    subroutine,
)
from jlink_fast.runtime.static_table import value_of
from jlink_fast.runtime.strings import write_utf8
from jlink_fast.text.language import INLINE_TAG, Language, lists_of
from jlink_fast.text.words import WordTable, add_word, empty_word_table

# Bytes `start` to `end` of the cleaned text stand for the given text's up to `given_end`.
EDIT = record(start=np.int64, end=np.int64, given_end=np.int64)
_NOTHING, _BREAK = -1, -2  # in place of a code point. A break may be within a word, or between two.
_MAX_NAME_BYTES, _MAX_WORD_BYTES = 8, 64
MAX_TAG_BYTES = 16
# bioRxiv writes markup as "O_LI...C_LI". The first two codes are small capitals, and the rest are blocks.
_CODE_NAMES = b"SCPLOW SCPCAP LI ST_ABS FIG TBL TEXTBOX QD FD".split()
_CODES = np.array([list(name.ljust(8, b"\0")) for name in _CODE_NAMES], np.uint8)
_INLINE_CODES = 2
_IS_SIGN = np.isin(np.arange(256), list(b"<&_\n"))
_EACH_BYTE, _TOP_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)


class Cleaned(NamedTuple):
    data: np.ndarray
    offsets: np.ndarray
    edits: np.ndarray


def clean_text(data: np.ndarray, offsets: np.ndarray, language: Language, stems: np.ndarray) -> Cleaned:
    """`stems` is a table of the known stems, which tells a broken word from two hyphenated ones."""
    found = collect(_find_changes, _CHANGE, len(offsets), data, offsets, language)
    # Breaks are rare, and their kernel is slow to compile.
    if len(found) and (found["code_point"] == _BREAK).any():
        found = found[: _keep_broken_words(data, offsets, language, stems, empty_word_table(32), found)]
    if not len(found):
        return Cleaned(data, offsets, np.empty(0, EDIT))
    cleaned = Cleaned(np.empty(len(data), np.uint8), np.empty_like(offsets), np.empty(len(found), EDIT))
    _apply_changes(data, offsets, found, *cleaned)
    return cleaned._replace(data=frozen(cleaned.data[: cleaned.offsets[-1]]))


_CHANGE = record(start=np.int64, end=np.int64, code_point=np.int64)


@kernel
def _find_changes(
    data: np.ndarray,
    offsets: np.ndarray,
    language: Language,
    changes: np.ndarray,
) -> int:
    """Lists the bytes to replace, each with its new character, _NOTHING or _BREAK. Returns
    their number, or FULL.
    """
    count = 0
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        position, codes, done = _next_sign(data, first, last), MISSING, first
        while position < last:
            start, end, code_point = position, position, _NOTHING
            if data[position] == ord("<"):
                end = _skip_tag(data, position, last, language)
                if first < start < end < last and _is_digit(data[start - 1]) and _is_digit(data[end]):
                    code_point = ord(" ")  # "IL-6<sup>12</sup>" cites reference 12
            elif data[position] == ord("&"):
                end, code_point = _read_entity(data, position, last, language)
            elif data[position] == ord("_"):
                code, code_end = _read_code(data, done, position, last)
                if code != MISSING and codes == MISSING:
                    codes = _paired_codes(data, first, last)
                if code != MISSING and codes >> code & 1:
                    start, end = position - 1, code_end
                    code_point = _NOTHING if code < _INLINE_CODES else ord("\t")
            else:
                (start, end), code_point = _find_break(data, first, position, last), _BREAK
            if end > start:
                if count == len(changes):
                    return FULL
                changes[count].start, changes[count].end, changes[count].code_point = start, end, code_point
                count, done = count + 1, end
            position = _next_sign(data, max(end, position + 1), last)
    return count


@kernel
def _keep_broken_words(
    data: np.ndarray,
    offsets: np.ndarray,
    language: Language,
    stems: np.ndarray,
    scratch: WordTable,
    changes: np.ndarray,
) -> int:
    """Drops the breaks between two words, and returns the number of changes that are left."""
    count = document = 0
    for change in changes:
        while offsets[document + 1] <= change.start:
            document += 1
        first, last = offsets[document], offsets[document + 1]
        if change.code_point != _BREAK or _is_one_word(
            data, first, change.start, change.end, last, language, stems, scratch
        ):
            changes[count] = change
            changes[count].code_point = max(change.code_point, _NOTHING)
            count += 1
    return count


@helper
def _holds(eight: Key, byte: int) -> Key:
    """Not zero if one of the eight bytes is this one."""
    difference = eight ^ _EACH_BYTE * np.uint64(byte)
    return (difference - _EACH_BYTE) & ~difference & _TOP_BITS


@subroutine
def _next_sign(data: np.ndarray, position: int, end: int) -> int:
    while position + 8 <= end:
        eight = load_eight(data, position)
        markup = _holds(eight, int64(ord("<"))) | _holds(eight, int64(ord("&")))
        if markup | _holds(eight, int64(ord("_"))) | _holds(eight, int64(ord("\n"))):
            break
        position += 8
    while position < end and not _IS_SIGN[data[position]]:
        position += 1
    return position


@helper
def _is_digit(byte: int) -> bool:
    return ord("0") <= byte <= ord("9")


@helper
def _is_small(byte: int) -> bool:
    return ord("a") <= byte <= ord("z")


@helper
def _skip_tag(data: np.ndarray, start: int, end: int, language: Language) -> int:
    """The end of an inline tag without attributes; or `start`, if none is here."""
    position, name = start + 1, ZERO
    position += position < end and data[position] == ord("/")
    while position < min(end, start + MAX_TAG_BYTES - 1):
        if data[position] == ord(":"):  # the end of a namespace, as in "<jats:sub>"
            name = ZERO
        elif _is_small(data[position] | 0x20):
            name = name * BYTE_BASE + np.uint64(data[position] | 0x20)
        else:
            break
        position += 1
    is_tag = position < end and data[position] == ord(">") and lists_of(language, mix(name)) & INLINE_TAG != 0
    return position + 1 if is_tag else start


@subroutine
def _read_code(data: np.ndarray, first: int, underscore: int, last: int) -> tuple[int, int]:
    """The number of the bioRxiv code whose first underscore this is, or MISSING; and the code's end."""
    if underscore > first and is_either(int64(data[underscore - 1]), ord("O"), ord("C")):
        for code in range(len(_CODES)):
            end = underscore + 1
            while end < last and 0 < _CODES[code, end - underscore - 1] == data[end]:
                end += 1
            if not _CODES[code, end - underscore - 1]:
                return code, end
    return MISSING, underscore


@subroutine
def _paired_codes(data: np.ndarray, first: int, last: int) -> int:
    """A bit for each code that the document both opens and closes. "PRO_LINE" alone holds none."""
    opened = closed = 0
    for position in range(first, last):
        code = _read_code(data, first, position, last)[0] if data[position] == ord("_") else MISSING
        if code != MISSING:
            opened |= (data[position - 1] == ord("O")) << code
            closed |= (data[position - 1] == ord("C")) << code
    return opened & closed


@helper
def _read_entity(data: np.ndarray, start: int, end: int, language: Language) -> tuple[int, int]:
    """The end of an entity and its code point; or `start`, if none is here."""
    close = start + 1
    while close < min(end, start + _MAX_NAME_BYTES + 2) and data[close] != ord(";"):
        close += 1
    if close == end or data[close] != ord(";") or close < start + 3:
        return start, _NOTHING
    code_point = int64(find(language.entities, word_key(data, start + 1, close)))
    if data[start + 1] == ord("#"):
        base, code_point = 16 if data[start + 2] | 0x20 == ord("x") else 10, 0
        for position in range(start + 2 + (base == 16), close):
            byte = int64(data[position])
            digit = byte - ord("0") if _is_digit(byte) else (byte | 0x20) - ord("a") + 10
            if not (_is_digit(byte) or 10 <= digit < base):
                return start, _NOTHING
            code_point = code_point * base + digit
    is_character = 0 < code_point < 0xD800 or 0xE000 <= code_point <= 0x10FFFF
    return close + 1 if is_character else start, code_point


@helper
def _find_break(data: np.ndarray, first: int, newline: int, last: int) -> tuple[int, int]:
    """The hyphen and white space between two small letters, around a line's end. Empty if there is none."""
    start, end = newline, newline + 1
    while start > first and is_either(int64(data[start - 1]), ord(" "), ord("\r")):
        start -= 1
    while end < last and data[end] == ord(" "):
        end += 1
    if start - 2 < first or data[start - 1] != ord("-") or end == last:
        return newline, newline
    return (start - 1, end) if _is_small(data[start - 2]) and _is_small(data[end]) else (newline, newline)


@subroutine
def _is_one_word(
    data: np.ndarray,
    first: int,
    start: int,
    end: int,
    last: int,
    language: Language,
    stems: np.ndarray,
    scratch: WordTable,
) -> bool:
    """Whether the pieces make a known word, or one of them is none: "carbo-platin", but not
    "drug-induced".
    """
    head, tail = start, end
    while head > max(first, start - _MAX_WORD_BYTES // 2) and _is_small(data[head - 1] | 0x20):
        head -= 1
    while tail < min(last, end + _MAX_WORD_BYTES // 2) and _is_small(data[tail]):
        tail += 1
    # The pieces are joined at the end of the scratch table's bytes, where no spelling reaches.
    joined, cut = scratch.spellings[len(scratch.spellings) - _MAX_WORD_BYTES :], start - head
    for position in range(cut + tail - end):
        joined[position] = data[head + position if position < cut else end + position - cut]
    joined = joined[: cut + tail - end]
    return _is_known(joined, language, stems, scratch) or not (
        _is_known(joined[:cut], language, stems, scratch)
        and _is_known(joined[cut:], language, stems, scratch)
    )


@subroutine
def _is_known(word: np.ndarray, language: Language, stems: np.ndarray, scratch: WordTable) -> bool:
    scratch.size[0] = 0
    add_word(scratch, word, boolean(False), language)
    return value_of(stems, scratch.words[0].stem_key) != MISSING


@kernel
def _apply_changes(
    data: np.ndarray,
    offsets: np.ndarray,
    changes: np.ndarray,
    cleaned: np.ndarray,
    new_offsets: np.ndarray,
    edits: np.ndarray,
) -> None:
    """Writes the cleaned bytes, which are never more than the given ones, and each document's
    offset in them.
    """
    size = position = number = 0
    for document in range(len(offsets)):
        while position < offsets[document]:
            if number < len(changes) and changes[number].start == position:
                edit, position = edits[number], changes[number].end
                edit.start, edit.given_end = size, position
                if changes[number].code_point != _NOTHING:
                    size = write_utf8(changes[number].code_point, cleaned, size)
                edit.end = size
                number += 1
            else:
                cleaned[size] = data[position]
                size, position = size + 1, position + 1
        new_offsets[document] = size


@helper
def given_position(edits: np.ndarray, position: int, is_end: bool) -> int:
    """Where a position of the cleaned text is in the given one. A tag there is left outside the token."""
    low, high = 0, len(edits)
    while low < high:
        middle = (low + high) // 2
        if edits[middle].end <= position and not (is_end and edits[middle].start == position):
            low = middle + 1
        else:
            high = middle
    return position + edits[low - 1].given_end - edits[low - 1].end if low else position


def given_positions(edits: np.ndarray, positions: np.ndarray, is_end: bool) -> np.ndarray:
    """`given_position` in plain NumPy, for training."""
    before = (
        np.searchsorted(edits["start"], positions)
        if is_end
        else np.searchsorted(edits["end"], positions, "right")
    )
    return positions + np.append(0, edits["given_end"] - edits["end"])[before]


def cleaned_positions(edits: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Where positions of the given text are in the cleaned one."""
    before = np.searchsorted(edits["given_end"], positions, "right")
    return positions - np.append(0, edits["given_end"] - edits["end"])[before]
