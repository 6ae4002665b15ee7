"""The table of distinct tokens: each is cleaned, stemmed and shaped once, when it is first met."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.characters import DIGIT, GREEK, LOWER, MARK, SPACE, UPPER, Character, read_character
from jlink_fast.kernels.hashing import BYTE_BASE, ONE, ZERO, empty_table, mix, polynomial
from jlink_fast.kernels.jit import Key, Record, helper, int64, record

MAX_ACRONYM_LETTERS = 5
_MAX_GAP_BYTES = 5
_MAX_SHAPE_BYTES = 6

WORD = record(
    stem_key=np.uint64,
    stem_polynomial=np.uint64,
    stem_power=np.uint64,  # BYTE_BASE ^ the stem's length
    # Three strings in `spellings`, one after another: the cleaned token, its stem and its shape.
    cleaned_start=np.int32,
    stem_start=np.int32,
    shape_start=np.int32,
    shape_end=np.int32,
    letters=np.int32,
    node=np.int32,  # the dictionary's answer for this word alone
    is_gap=np.bool_,
    is_stop=np.bool_,
    has_capital=np.bool_,
    all_capitals=np.bool_,  # but for a plural "s"; true of digits
    has_space=np.bool_,
    opened=np.int8,  # brackets that a gap leaves open
    closed=np.int8,  # brackets of earlier text that it closes
)


class WordTable(NamedTuple):
    slots: np.ndarray
    words: np.ndarray
    spellings: np.ndarray
    size: np.ndarray  # one element


def empty_word_table(capacity: int) -> WordTable:
    """A table that holds only word 0, the edge of a document."""
    words, spellings = np.zeros(capacity, WORD), np.zeros(32 * capacity, np.uint8)
    return WordTable(empty_table(capacity), words, spellings, np.zeros(1, np.int64))


def _packed(text: str) -> np.uint64:
    return np.uint64(int.from_bytes(text.encode(), "big"))


_STOP_WORDS = tuple(map(_packed, ("of", "the", "in", "to", "with", "by", "for", "on", "and", "or")))
_IES, _OUR, _LPH = map(_packed, ("ies", "our", "lph"))
_SIBILANT_PLURALS = tuple(map(_packed, ("shes", "sses")))
_NOT_PLURAL = tuple(map(_packed, ("ss", "us", "is")))
_DIGRAPHS = tuple(map(_packed, ("ae", "oe")))


@helper
def has_room(table: WordTable, token_bytes: int) -> bool:
    count = table.size[0]
    used = table.words[count - 1].shape_end if count else 0
    # Cleaning gives at most 4 bytes for each of the text's, and the stem as many again.
    return count < len(table.words) and used + 8 * token_bytes + 32 <= len(table.spellings)


@helper
def add_word(table: WordTable, token: np.ndarray, is_gap: bool, characters: np.ndarray) -> None:
    count, spellings = table.size[0], table.spellings
    word = table.words[count]
    word.cleaned_start = table.words[count - 1].shape_end if count else 0
    word.is_gap = is_gap
    if is_gap:
        _clean_gap(word, token, characters, spellings)
        if count == 0:
            spellings[0] = ord("^")
        _copy_cleaned(word, spellings)
        word.shape_end = word.shape_start
    else:
        _clean_word(word, token, characters, spellings)
        _copy_cleaned(word, spellings)
        _reduce_to_stem(word, spellings)
        _write_shape(word, token, characters, spellings)
    word.stem_polynomial = polynomial(spellings, word.stem_start, word.shape_start)
    word.stem_key = mix(word.stem_polynomial)
    word.stem_power = ONE
    for _ in range(word.stem_start, word.shape_start):
        word.stem_power *= BYTE_BASE
    table.size[0] = count + 1


@helper
def _write_cleaned(character: Character, spellings: np.ndarray, end: int) -> int:
    remaining = character.cleaned
    while remaining:
        spellings[end] = remaining & np.uint64(0xFF)
        remaining >>= np.uint64(8)
        end += 1
    return end


@helper
def _copy_cleaned(word: Record, spellings: np.ndarray) -> None:
    length = word.stem_start - word.cleaned_start
    for offset in range(length):
        spellings[word.stem_start + offset] = spellings[word.cleaned_start + offset]
    word.shape_start = word.stem_start + length


@helper
def _clean_gap(word: Record, token: np.ndarray, characters: np.ndarray, spellings: np.ndarray) -> None:
    """The gap's first characters, with "_" for white space and "~" for a gap of nothing ("IL6")."""
    position, end, after_space = 0, int64(word.cleaned_start), False
    while position < len(token):
        character, position = read_character(token, position, characters)
        is_space = character.kind == SPACE
        if end - word.cleaned_start < _MAX_GAP_BYTES and not (is_space and after_space):
            end = _write_cleaned(character, spellings, end)
        after_space = is_space
        word.has_space |= is_space
        if is_opening(character.cleaned):
            word.opened = min(word.opened + 1, 9)
        elif is_closing(character.cleaned):
            if word.opened:
                word.opened -= 1
            else:
                word.closed = min(word.closed + 1, 9)
    if end == word.cleaned_start:
        spellings[end] = ord("~")
        end += 1
    word.stem_start = end


@helper
def is_opening(byte: int) -> bool:
    return byte == ord("(") or byte == ord("[") or byte == ord("{")


@helper
def is_closing(byte: int) -> bool:
    return byte == ord(")") or byte == ord("]") or byte == ord("}")


@helper
def _clean_word(word: Record, token: np.ndarray, characters: np.ndarray, spellings: np.ndarray) -> None:
    position, end, capitals, small = 0, int64(word.cleaned_start), 0, 0
    while position < len(token):
        character, position = read_character(token, position, characters)
        end = _write_cleaned(character, spellings, end)
        capitals += character.kind == UPPER
        small += character.kind == LOWER or character.kind == GREEK
    if capitals >= 2 and small == 1 and token[len(token) - 1] == ord("s"):
        small = 0
        end -= 1
    word.stem_start = end
    word.letters = capitals + small
    word.has_capital = capitals > 0
    word.all_capitals = small == 0
    length = end - word.cleaned_start
    word.is_stop = small > 0 and length <= 4 and _ending(spellings, end, length) in _STOP_WORDS


@helper
def _ending(spellings: np.ndarray, end: int, length: int) -> Key:
    packed = ZERO
    for position in range(end - length, end):
        packed = packed << np.uint64(8) | np.uint64(spellings[position])
    return packed


@helper
def _reduce_to_stem(word: Record, spellings: np.ndarray) -> None:
    """Undo plurals and British spelling, and drop a final "e". Short capitals ("AIDS") stay whole."""
    start, end = int64(word.stem_start), int64(word.shape_start)
    if end - start <= 3 or (word.all_capitals and word.letters <= MAX_ACRONYM_LETTERS):
        return
    if end - start > 4 and _ending(spellings, end, int64(3)) == _IES:
        end -= 2
        spellings[end - 1] = ord("y")
    elif _ending(spellings, end, int64(4)) in _SIBILANT_PLURALS:
        end -= 2
    elif spellings[end - 1] == ord("s") and _ending(spellings, end, int64(2)) not in _NOT_PLURAL:
        end -= 1
    if end - start > MAX_ACRONYM_LETTERS:
        if spellings[end - 1] == ord("e"):
            end -= 1
        elif _ending(spellings, end, int64(3)) == _OUR:
            end -= 1
            spellings[end - 1] = ord("r")
        kept = start
        for position in range(start, end):
            spellings[kept] = spellings[position]
            kept += 1
            if kept - start >= 2 and _ending(spellings, kept, int64(2)) in _DIGRAPHS:
                kept -= 1
                spellings[kept - 1] = ord("e")
            elif kept - start >= 3 and _ending(spellings, kept, int64(3)) == _LPH:
                kept -= 1
                spellings[kept - 1] = ord("f")
        end = kept
    word.shape_start = end


@helper
def _write_shape(word: Record, token: np.ndarray, characters: np.ndarray, spellings: np.ndarray) -> None:
    """ "NaCl" is "AaAa". A run of small letters is one "a"; other runs keep up to four."""
    position, end, previous, run = 0, int64(word.shape_start), 0, 0
    while position < len(token) and end - word.shape_start < _MAX_SHAPE_BYTES:
        character, position = read_character(token, position, characters)
        kind = character.kind
        if kind == MARK:
            continue
        run = run + 1 if kind == previous else 1
        previous = kind
        if run <= (1 if kind == LOWER else 4):
            letter = ord("A") if kind == UPPER else ord("a") if kind == LOWER else ord("g")
            spellings[end] = ord("0") if kind == DIGIT else letter
            end += 1
    word.shape_end = end
